using System.Reflection;
using static Simulator.Person;

namespace Simulator;

/// <summary>What the person does on each screen outside a fight.</summary>
internal static class Habits
{
    // This is time enough for an animation to end, and for the button that it brings to be seen.
    private const int FollowUpMs = 500, MapPatienceMs = 15_000;

    private static Node? _goodsSeenIn;
    private static (Node Room, double Since)? _awaitedMap;

    private static NGame Game => NGame.Instance!;

    private static Player Me => RunManager.Instance.State!.Player;

    /// <summary>Returns null while there is nothing to do, and otherwise a function that decides what to do.</summary>
    internal static Func<Gesture[]>? ForTheScreen()
    {
        if (ActiveScreenContext.Instance.GetCurrentScreen() is not Node screen || Game.Transition.IsFading)
        {
            return null;
        }
        NCombatRoom? fightRoom = screen is NCombatRoom or NEventRoom && CombatManager.Instance.IsInProgress ? NCombatRoom.Instance : null;
        return screen switch
        {
            _ when fightRoom?.Ui!.Hand is { IsInCardSelection: true } hand => AtTheButtons(hand, InTheHand),
            _ when fightRoom != null => FightHabits.For(fightRoom.Ui!.Hand),
            NMainMenu menu => () => AtTheMenu(menu),
            NMapScreen map => map.Destinations is [_, ..] points ? () => OnTheMap(map, points) : null,
            NMapRoom => BetweenActs(screen),
            Tutorial when Buttons(screen) is [] => screen.GetType().GetMethods(BindingFlags.Instance | BindingFlags.NonPublic | BindingFlags.DeclaredOnly)
                .FirstOrDefault(method => method.Name.StartsWith("CloseFtue") && screen is not NCombatRulesFtue) is { } close ? () => [new(() => close.Invoke(screen, [null]))] : null,
            _ when screen is Tutorial || RunManager.Instance.State == null => AtTheButtons(screen, all => [Click(all.FirstOrDefault(one => one.Called is not ("LeftArrow" or "BackButton")) ?? all[0], isAMove: false)]),
            NRewardsScreen { Nudge: { } nudge } => () => [new(nudge)],
            NMerchantRoom { Inventory: null } => null,
            NSimpleCardsViewScreen => AtTheButtons(screen, all => Any(all) is var button ? [Click(button, isAMove: button is NConfirmButton)] : []),
            NMerchantInventory shop => AtTheButtons(shop, all => InTheShop(shop, all[0])),
            _ when Below(screen).OfType<NCardGridSelectionScreen>().FirstOrDefault() is { } grid => AtTheButtons(grid, all => InAGrid(grid, all)),
            _ => AtTheButtons(screen, all => Elsewhere(screen, all)),
        };
    }

    private static Func<Gesture[]>? AtTheButtons(Node screen, Func<NClickableControl[], Gesture[]> decide) =>
        Buttons(screen) is [_, ..] buttons ? () => decide(buttons) : null;

    private static IEnumerable<Node> Below(Node node) => node.Children.SelectMany(Below).Prepend(node);

    private static NClickableControl[] Buttons(Node screen) => [.. Below(screen).OfType<NClickableControl>().Where(one => one.TakesAClick)];

    private static NClickableControl Named(Node screen, string name) => Below(screen).OfType<NClickableControl>().First(one => one.Called == name && one.IsVisibleInTree());

    /// <summary>The button can have gone by the time of the click.</summary>
    private static Gesture Click(NClickableControl button, bool isAMove = true, int afterMs = 0)
    {
        Action click = button.Parent is NCardHolder holder ? holder.Press : () => button.ForceClick();
        return new(() => (GodotObject.IsInstanceValid(button) ? click : null)?.Invoke(), isAMove, afterMs);
    }

    private static Gesture ClickLater(Node screen, string name, bool isAMove = false) => new(() => Named(screen, name).ForceClick(), isAMove, FollowUpMs);

    /// <summary>Every second run has a seed of the person's own.</summary>
    private static Gesture[] AtTheMenu(NMainMenu menu)
    {
        if (SaveManager.Instance.HasRunSave)
        {
            return [Click(Named(menu, "ContinueButton"))];
        }
        ProgressState profile = SaveManager.Instance.Progress;
        CharacterModel character = Content.Characters[Person.Dice.Next(profile.CharactersUnlocked)];
        var choice = (NCharacterSelectScreen)menu.SubmenuStack.Submenu(typeof(NCharacterSelectScreen));
        string seed = $"BYHAND{profile.NumberOfRuns}";
        return
        [
            new(() => menu.SubmenuStack.Open(choice).InitializeSingleplayer()),
            new(() => choice.Lobby!.SetLocalCharacter(character), AfterMs: FollowUpMs),
            new(profile.NumberOfRuns % 2 == 0 ? () => choice.Lobby!.SetReady(true) : () => Game.Start(new RunSetup(character, seed, ActModel.Roll(seed), 0, IsStandard: false, Saves: true)), true, FollowUpMs),
        ];
    }

    private static Gesture[] OnTheMap(NMapScreen map, NMapPoint[] points)
    {
        if (Chance(0.1))
        {
            return [new(() => Game.Capstones.Open(new NDeckViewScreen())), ClickLater(Game.Capstones, "BackButton")];
        }
        if (Chance(0.02) && SaveManager.Instance.HasRunSave)
        {
            return [Click(Game.PauseButton!, isAMove: false), ClickLater(Game.Capstones, "SaveAndQuit", isAMove: true)];
        }
        NMapPoint point = Any(points);
        return [new(() => map.OnMapPointSelectedLocally(point), true)];
    }

    private static Func<Gesture[]>? BetweenActs(Node room)
    {
        _awaitedMap = _awaitedMap?.Room == room ? _awaitedMap : (room, Time.OfTheGame);
        return Time.OfTheGame - _awaitedMap.Value.Since > MapPatienceMs / 1000.0 ? () => [new(() => Game.Map!.Open(), true)] : null;
    }

    private static Gesture[] InTheShop(NMerchantInventory shop, NClickableControl back)
    {
        MerchantEntry[] wanted = [.. shop.Inventory!.AllEntries.Where(one =>
            one is { IsStocked: true, EnoughGold: true } and not MerchantRaffleEntry && (one.Goods is not PotionModel || Me.TakesPotions))];
        if (shop.IsBlocked)
        {
            return [];
        }
        if (wanted.Length > 0 && Chance(0.7))
        {
            MerchantEntry entry = Any(wanted);
            // The person waits for the purchase, or for the choice that it opens.
            return [new(() => _ = entry.Buy(), true), new(() => { }, AfterMs: FollowUpMs)];
        }
        _goodsSeenIn = Game.Room;
        return [Click(back, isAMove: false)];
    }

    private static Gesture[] InTheHand(NClickableControl[] buttons) =>
        [Click(Any(buttons), isAMove: !(buttons is [NConfirmButton] && NCombatRoom.Instance!.Ui!.Hand.WantsOneCard))];

    private static Gesture[] InAGrid(NCardGridSelectionScreen grid, NClickableControl[] buttons)
    {
        (int picked, CardSelectorPrefs prefs) = (grid.Picked.Count, grid.Prefs);
        NClickableControl[] cards = [.. buttons.Where(one => one.Parent is NCardHolder holder && !grid.Picked.Contains(holder.CardModel!))];
        NClickableControl? confirm = buttons.OfType<NConfirmButton>().FirstOrDefault(), close = buttons.FirstOrDefault(one => one.Called == "Close");
        if (confirm != null && picked > 0 && (cards.Length == 0 || picked == prefs.MaxSelect || Chance(0.5)))
        {
            return [Click(confirm, isAMove: prefs is not { MinSelect: 1, MaxSelect: 1 })];
        }
        if (close != null && picked == 0 && Chance(0.1))
        {
            return [Click(close)];
        }
        if (cards.Length == 0)
        {
            return [];
        }
        NClickableControl card = Any(cards);
        bool isLast = picked + 1 == prefs.MaxSelect;
        return !Chance(0.3) ? [Click(card)]
            : !isLast ? [Click(card, isAMove: false), Click(card, isAMove: false, FollowUpMs)]
            : grid.HasPreview && picked == 0 ? [Click(card, isAMove: false), ClickLater(grid, "Cancel")]
            : [Click(card)];
    }

    private static Gesture[] Elsewhere(Node screen, NClickableControl[] buttons)
    {
        NProceedButton? onwards = buttons.OfType<NProceedButton>().FirstOrDefault();
        NClickableControl[] others = [.. buttons.Where(one => one != onwards && (one is not NRewardButton { Reward: PotionReward } || Me.TakesPotions))];
        if (screen is NMerchantRoom room && _goodsSeenIn != room && Chance(0.9))
        {
            return [new(room.ShowTheGoods, true)];
        }
        if (screen is NRewardsScreen && Me.Belt.FirstOrDefault(one => one != null) is { } potion && !Me.Belt.Contains(null) && Chance(0.3))
        {
            return [FightHabits.Discard(potion)];
        }
        if (onwards != null && (others.Length == 0 || _goodsSeenIn == Game.Room || Chance(0.05)))
        {
            return [Chance(0.2) && !onwards.IsSkip ? new(() => Keyboard.PressTheKeyOf(onwards), true) : Click(onwards)];
        }
        if (others.OfType<NCrystalSphereCell>().ToArray() is [_, ..] cells)
        {
            return [Click(Any([.. others.Except(cells)]), isAMove: false), Click(Any(cells), afterMs: FollowUpMs)];
        }
        if (screen is NCrystalSphereScreen || others.Length == 0)
        {
            return [];
        }
        NClickableControl[] cards = [.. others.Where(one => one.Parent is NCardHolder)];
        NClickableControl chosen = Any(cards.Length > 0 && Chance(0.6) ? cards : others);
        return chosen switch
        {
            { Parent: NCardBundle } => Chance(0.3) ? [Click(chosen, isAMove: false), ClickLater(screen, "Cancel")] : [Click(chosen), ClickLater(screen, "Confirm")],
            { Called: "DialogueHitbox" } => [Click(chosen, isAMove: ((NAncientEventLayout)chosen.Parent!).IsOnTheFirstLine)],
            // The game drops the second click of a double click.
            NRewardButton when Chance(0.1) => [Click(chosen), Click(chosen, isAMove: false, afterMs: 60)],
            _ => [Click(chosen)],
        };
    }
}
