namespace Simulator;

internal sealed record RunSetup(CharacterModel Character, string Seed, IReadOnlyList<ActModel> Acts, int Ascension, bool IsStandard, bool Saves)
{
    /// <summary>What the profile added to the dice of each fight when the run began.</summary>
    public string Bend { get; init; } = "";

    /// <summary>The name of a GameMode that only a person can start, such as Blitz.</summary>
    public string? Mode { get; init; }
}

/// <summary>A run from its first map, or from a save, to the screens after its summary.</summary>
/// <param name="finished">For a loaded run, what was over in its room when it was saved.</param>
internal sealed class Campaign(NGame game, RunState run, string? finished)
{
    private static ProgressState Profile => SaveManager.Instance.Progress;

    /// <summary>A room outside the map, with which a mod has the run go on.</summary>
    public Func<Rooms, Task>? Detour { get; init; }

    public async Task Play()
    {
        bool won = await Climb();
        EndCoop();
        await Animation();
        // In the real game, some endings leave no run history.
        bool hasHistory = !World.Current.IsFull || run.Dice("history").Below(2) == 0;
        RunManager.Instance.History = hasHistory ? new RunHistory(won) : null;
        if (run.Coop == null)
        {
            SaveManager.Instance.DeleteRun();
        }
        await game.Overlays.Push(new NGameOverScreen()).Run();
        Profile.EndRun(run.Setup, won);
        await game.LeaveRun();
        if (Profile.NumberOfRuns == 1)
        {
            NSubmenuStack stack = game.MainMenu!.SubmenuStack;
            stack.OpenTimeline();
            if (!Profile.IsFresh)
            {
                await stack.Open(new NUnlockCardsScreen()).Run(new NUnlockConfirmButton());
                stack.Close();
            }
        }
    }

    private async Task<bool> Climb()
    {
        var rooms = new Rooms(game, run);
        game.ShowMap(run);
        if (Detour != null)
        {
            await Detour(rooms);
        }
        // No source says what a save of such a room loads, so here it loses the room.
        else if (run is { Loaded: { IsInRoom: true } save, Position: not null })
        {
            await (finished == null ? Visit(rooms, save.NamedRoom) : rooms.Resume(finished));
        }
        while (run.Player.Creature.IsAlive && (run.Position != run.Map.BossMapPoint || await NextAct()))
        {
            // Later the map saves a co-op run, once every player has finished their room.
            if (run.TotalFloor == 0)
            {
                run.Coop?.Save();
            }
            run.OnTheMap = SaveForTheMap();
            // A standard run opens in its ancient's room. Otherwise the map opens, and the previous room stays beneath it.
            MapPoint point = run is { TotalFloor: 0, Setup.IsStandard: true } ? run.Map.StartingMapPoint : await game.Map!.Choose();
            run.Visited.Add(point.coord);
            run.TotalFloor++;
            (string? named, Faults.NextRoom, run.OnTheMap) = (Faults.NextRoom, null, null);
            if (named == nameof(rooms.Celebrate))
            {
                break;
            }
            _ = SaveManager.Instance.SaveRun(run, entered => entered with { IsInRoom = true, NamedRoom = named });
            await Visit(rooms, named);
        }
        if (!run.Player.Creature.IsAlive)
        {
            return false;
        }
        EndCoop();
        await rooms.Celebrate();
        return true;
    }

    private Task Visit(Rooms rooms, string? named) => named == null ? rooms.Visit(run.Position!.PointType) : rooms.Visit(named);

    private void EndCoop()
    {
        if (run.Coop is { } coop)
        {
            coop.IsOver = true;
            coop.Save();
        }
    }

    /// <summary>Between acts there is no screen at all for a while, and then a room that only holds the map.</summary>
    private async Task<bool> NextAct()
    {
        if (run.CurrentActIndex == run.Setup.Acts.Count - 1)
        {
            return false;
        }
        game.Enter(null);
        game.ShowMap(null);
        await Animation();
        game.Enter(new NMapRoom());
        await LongAnimation();
        run.CurrentActIndex++;
        run.Visited.Clear();
        run.Player.Creature.Heal(run.Player.Creature.MaxHp);
        run.MapSalt = run.Rng.Salt;
        (run.Map, run.CurrentRoom) = (new ActMap(run), null);
        game.ShowMap(run);
        // Working mods guard against a room that holds the map and leaves it closed.
        await (World.Current.IsRare && run is { CurrentActIndex: 2, Coop: null } ? game.Map!.StayClosed() : Task.CompletedTask);
        return true;
    }

    /// <summary>
    /// The real game saves nothing on the map, so Save and Quit undoes what was done since the latest save. The short
    /// campaign comes back to the map instead, with the potions moved up, because stored recordings rely on that.
    /// </summary>
    private SoloSave? SaveForTheMap()
    {
        if (World.Current.IsFull || run is not { Setup.Saves: true, Coop: null })
        {
            return null;
        }
        SoloSave save = SoloSave.Of(run);
        Sheet sheet = save.Run.Players[0];
        return save with { Run = save.Run with { Players = [sheet with { Belt = [.. sheet.Belt.OrderBy(potion => potion == null)] }] } };
    }
}
