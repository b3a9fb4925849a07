namespace MegaCrit.Sts2.Core.Combat;

public enum PlayerTurnPhase { None, Start, AutoPrePlay, Play, AutoPostPlay, End }

public enum CombatSide { Player, Enemy }

public sealed class CombatManager
{
    private CombatManager() { }

    public static CombatManager Instance { get => typeof(CombatManager).Read(field); } = new();

    /// <summary>This flag stays true after the player's death.</summary>
    public bool IsInProgress => this.Read(Fight is { IsWon: false });

    public bool IsOverOrEnding => this.Read(Fight is not { IsEnding: false });

    /// <summary>This flag is also true while a player who has ended the turn waits for the others.</summary>
    public bool PlayerActionsDisabled => this.Read(Fight is not { IsDealt: true, Piles.HasEndedTurn: false });

    public bool IsEnemyTurnStarted => this.Read(Fight?.State.CurrentSide == CombatSide.Enemy);

    public bool IsPaused { get => this.Read(field); internal set; }

    public CombatHistory History { get => this.Read(field); } = new();

    internal Fight? Fight { get; set; }

    public bool IsPlayerReadyToEndTurn(Player player) => this.Read(Fight != null && AsTheGame(() => player.PlayerCombatState is { HasEndedTurn: true }));

#if SINCE_0_114
    [UsedBy("tfoxy/spirectl")]
    public bool CanUnEndTurn(Player player) => this.Read(!CoopFaults.AreTurnsFinal);
#endif

    public CombatState? DebugOnlyGetState() => this.Read(Fight?.State);
}

public sealed class CombatState
{
    internal CombatState(Creature[] players, Creature[] enemies) => (PlayerCreatures, Enemies) = (players, enemies);

    /// <summary>Dead enemies stay in the list.</summary>
    public IReadOnlyList<Creature> Enemies { get => this.Read(field); }

    public IReadOnlyList<Creature> PlayerCreatures { get => this.Read(field); }

    public CombatSide CurrentSide { get => this.Read(field); internal set; }
}
