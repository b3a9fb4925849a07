namespace MegaCrit.Sts2.Core.Combat;

public enum PlayerTurnPhase { None, Start, AutoPrePlay, Play, AutoPostPlay, End }

public enum CombatSide { Player, Enemy }

public sealed class CombatManager
{
    private CombatManager() { }

    public static CombatManager Instance { get => OnMain(field); } = new();

    /// <summary>Stays true after the player's death.</summary>
    public bool IsInProgress => OnMain(Fight is { IsWon: false });

    public bool IsOverOrEnding => OnMain(Fight is not { IsEnding: false });

    public bool PlayerActionsDisabled => OnMain(Fight is not { IsDealt: true });

    public bool IsEnemyTurnStarted => OnMain(Fight?.State.CurrentSide == CombatSide.Enemy);

#if EARLIER
    [UsedBy(UsedByAttribute.Mcp)]
    public bool IsPlayPhase => OnMain(Fight?.Piles.Stage == PlayerTurnPhase.Play);
#endif

    internal Fight? Fight { get; set; }

    public bool IsPlayerReadyToEndTurn(Player player) => OnMain(Fight is { IsTurnEnded: true });

    public CombatState? DebugOnlyGetState() => OnMain(Fight?.State);
}

public sealed class CombatState
{
    internal CombatState(Creature player, Creature[] enemies) => (PlayerCreatures, Enemies) = ([player], enemies);

    /// <summary>The dead stay in the list.</summary>
    public IReadOnlyList<Creature> Enemies { get => OnMain(field); }

    public IReadOnlyList<Creature> PlayerCreatures { get => OnMain(field); }

    public int RoundNumber { get => OnMain(field); internal set; }

    public CombatSide CurrentSide { get => OnMain(field); internal set; }
}
