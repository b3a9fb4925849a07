namespace Simulator;

/// <summary>The content of a campaign. The dice pick by position, so reordering a list changes what a seed gives.</summary>
internal sealed record World
{
    public static World Current { get; set; } = null!;

    /// <summary>Whether the campaign has the real game's large scenes, long animations and fades.</summary>
    public bool IsFull { get; init; }

    public bool IsRare { get; init; }

    public required CharacterModel[] Characters { get; init; }

    /// <summary>For each act of a run, the act models that can be rolled for it.</summary>
    public required IReadOnlyList<IReadOnlyList<ActModel>> Acts { get; init; }

    /// <summary>What each row of the map can hold, between the start and the boss.</summary>
    public required MapPointType[][] Rows { get; init; }

    public required CardRule[] RewardCards { get; init; }

    public required PotionRule[] Potions { get; init; }

    public required RelicRule[] Relics { get; init; }

    /// <summary>The groups of monsters for a type of room, in the act with this index and this id.</summary>
    public required Func<RoomType, int, string, MonsterRule[][]> Encounters { get; init; }

    public required MonsterRule[] Monsters { get; init; }

    public required int HealAfterFight { get; init; }

    public CardModel[] AllCards =>
        [.. Content.Basics.Concat(RewardCards).Append(Content.Lint).Concat(Characters.SelectMany(one => one.Deck))
            .DistinctBy(rule => rule.Entry).Select(rule => new CardModel(rule) { IsCanonical = true })];

    public RelicModel[] AllRelics => [.. Relics.Select(rule => new RelicModel(rule) { IsCanonical = true })];

    public PotionModel[] AllPotions => [.. Potions.Select(rule => new PotionModel(rule) { IsCanonical = true })];

    /// <summary>Each is as in the first act that has it. The rare campaign also lists those of the full one, which it never deals.</summary>
    public EncounterModel[] AllEncounters => [.. Dealt.Concat(IsRare ? FullContent.World.Dealt : []).DistinctBy(one => one.Id.Entry)];

    private IEnumerable<EncounterModel> Dealt =>
        from type in new[] { RoomType.Monster, RoomType.Elite, RoomType.Boss }
        from place in Acts.Index()
        from act in place.Item
        from monsters in Encounters(type, place.Index, act.Id.Entry)
        select new EncounterModel(type, monsters);

    public MonsterRule[][] EncountersOf(RoomType room, RunState run) => Encounters(room, run.CurrentActIndex, run.Act.Id.Entry);
}
