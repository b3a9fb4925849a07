namespace Simulator;

/// <summary>The keys of the game's text tables. As in the real game, they cover what this campaign never shows.</summary>
internal static class TextTables
{
    private static readonly Dictionary<string, string[]> Events = new()
    {
        ["BARE_CUPBOARD"] = ["OPEN_IT"],
        ["CREAKING_STAIRS"] = ["FIGHT", "SNEAK"],
        ["CRYSTAL_SPHERE"] = ["GAZE"],
        ["CURIO_CABINET"] = ["PICK_ONE", "DUST_IT"],
        ["DUSTY_LIBRARY"] = ["BRIBE", "BROWSE", "GO_DEEPER", "TRANSFORM", "ENCHANT"],
        ["ENGRAVER"] = ["LET_IT"],
        ["FAKE_MERCHANT"] = [],
        ["GRINDSTONE"] = ["HONE", "REACH_UNDER"],
        ["HAMPER"] = ["UNTIE"],
        ["INSISTENT_AUNT"] = ["THANK_HER"],
        ["LOST_PROPERTY"] = ["CLAIM_IT"],
        ["MOUSE_TAILOR"] = ["MEND_ONE"],
        ["PRUNER"] = ["LET_IT"],
        ["PUNCH_OFF"] = ["WATCH"],
        ["SCUFFLE"] = ["PUSH_PAST"],
        ["SPARRING_MATCH"] = ["STEP_IN", "PRIZE"],
        ["THE_ROOF"] = [],
        ["TOLLBOOTH"] = ["PAY", "STEP_OVER"],
        ["WAGER"] = ["PLEAD", "STAKE_IT_ALL"],
    };

    // An option that gives a relic has no text of its own.
    private static readonly Dictionary<string, string[]> Ancients = new()
    {
        ["NEOW"] = ["BUNDLE", "RELIC", "GOLD"],
        ["GRANDFATHER_CLOCK"] = ["BUNDLE", "RELIC", "GOLD"],
    };

    public static IEnumerable<string>? KeysOf(string table) => table switch
    {
        "events" => KeysOf(Events),
        "ancients" => KeysOf(Ancients),
        "enchantments" => KeysOf([new EnchantmentModel(1)]),
        "afflictions" => KeysOf([new AfflictionModel()]),
        "orbs" => KeysOf([new OrbModel("SPARK")]),
        "acts" => KeysOf(World.Current.Acts.SelectMany(place => place)),
        "characters" => KeysOf(Content.Characters),
        _ => null,
    };

    private static IEnumerable<string> KeysOf(IEnumerable<AbstractModel> models) =>
        models.Select(model => model.Id.Entry).SelectMany(TitleAndDescription);

    private static IEnumerable<string> KeysOf(Dictionary<string, string[]> events) => events
        .SelectMany(one => one.Value.Select(option => $"{one.Key}.pages.INITIAL.options.{option}").Prepend($"{one.Key}.pages.INITIAL").Prepend(one.Key))
        .SelectMany(TitleAndDescription);

    private static string[] TitleAndDescription(string key) => [$"{key}.title", $"{key}.description"];
}
