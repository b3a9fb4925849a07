namespace Simulator;

/// <summary>A run from its first map to its summary: one act of fights and their rewards.</summary>
internal sealed class Campaign(NGame game, RunState run)
{
    private const int HealAfterFight = 5, CardsOffered = 3;

    private readonly NMapScreen _map = game.Map = game.Add(new NMapScreen(run));

    public async Task Play()
    {
        bool won = await Climb();
        await Simulation.Animation();
        RunManager.Instance.History = new RunHistory(won);
        await game.Overlays.Push(new NGameOverScreen()).Run();

        game.Enter(null);
        _map.Free();
        game.Map = null;
        RunManager.Instance.Reset();
        await game.OpenMainMenu();
    }

    private async Task<bool> Climb()
    {
        while (run.Position != run.Map.BossMapPoint)
        {
            // The last room and its rewards screen stay in the tree, under the map.
            run.Position = await _map.Choose();
            run.TotalFloor++;
            run.CurrentRoom = new Room();
            var room = new NCombatRoom();
            game.Enter(room);
            CombatManager.Instance.Fight = new Fight(run, run.Position.PointType, room.Ui!.Hand);
            if (!await CombatManager.Instance.Fight.Run())
            {
                return false;
            }
            run.Player.Creature.Heal(HealAfterFight);
            await Simulation.Animation();
            await game.Overlays.Push(new NRewardsScreen()).Run(MakeRewards());
        }
        run.CurrentRoom = new Room { IsVictoryRoom = true };
        var ending = new NEventRoom();
        game.Enter(ending);
        await ending.Run();
        return true;
    }

    private Reward[] MakeRewards()
    {
        Dice dice = run.Rng.Rewards;
        return
        [
            new GoldReward(run.Player, 10 + dice.Below(11)),
            new CardReward(run.Player, [.. dice.Shuffled(Content.RewardCards).Take(CardsOffered).Select(rule => new CardModel(rule))]),
        ];
    }
}
