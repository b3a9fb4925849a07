namespace MegaCrit.Sts2.Core.Rewards
{
    public abstract class Reward
    {
        internal Reward(string description) => Description = new LocString(description);

        public LocString Description { get => OnMain(field); }

        public bool SuccessfullySelected { get => OnMain(field); internal set; }

        /// <summary>False if the player thought better of it, which leaves the reward on offer.</summary>
        internal abstract Task<bool> Claim();
    }

    public sealed class GoldReward : Reward
    {
        private readonly Player _player;

        internal GoldReward(Player player, int amount) : base($"{amount} [gold]Gold[/gold]") => (_player, Amount) = (player, amount);

        public int Amount { get => OnMain(field); }

        internal override Task<bool> Claim()
        {
            _player.Gold += Amount;
            return Task.FromResult(true);
        }
    }

    public sealed class CardReward : Reward
    {
        private readonly Player _player;
        private readonly CardModel[] _cards;

        internal CardReward(Player player, CardModel[] cards) : base("Add a card to your deck") => (_player, _cards) = (player, cards);

        internal override async Task<bool> Claim()
        {
            NOverlayStack overlays = NOverlayStack.Instance!;
            CardModel? picked = await overlays.Push(new NCardRewardSelectionScreen()).Choose(_cards);
            overlays.Pop();
            if (picked != null)
            {
                // The card flies to the deck over a rewards screen that already looks ready.
                await Simulation.Animation();
                _player.Deck.Take(picked);
            }
            return picked != null;
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Rewards
{
    public sealed class NRewardButton : NClickableControl
    {
        internal NRewardButton(Reward reward) => (Reward, Name) = (reward, reward.GetType().Name);

        public Reward? Reward { get => Live(field); }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens
{
    public sealed class NRewardsScreen : Control, IOverlayScreen
    {
        internal NRewardsScreen() { }

        /// <summary>Ends when the player proceeds. The screen stays on the stack.</summary>
        internal async Task Run(Reward[] rewards)
        {
            Control list = Add(new Control());
            List<NClickableControl> buttons = [.. rewards.Select(reward => list.Add(new NRewardButton(reward))), Add(new NProceedButton())];
            await Simulation.Animation();
            while (await NClickableControl.NextClick([.. buttons]) is NRewardButton { Reward: { } reward } button)
            {
                reward.SuccessfullySelected = await reward.Claim();
                if (reward.SuccessfullySelected)
                {
                    buttons.Remove(button);
                    button.Free();
                }
            }
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.CardSelection
{
    public sealed class NCardRewardAlternativeButton : NClickableControl
    {
        internal NCardRewardAlternativeButton() => Name = "Skip";
    }

    public sealed class NCardRewardSelectionScreen : Control, IOverlayScreen
    {
        private const int HolderDelayFrames = 24;

        internal NCardRewardSelectionScreen() { }

        /// <summary>Null if the player skips.</summary>
        internal async Task<CardModel?> Choose(CardModel[] cards)
        {
            NClickableControl skip = Add(new NCardRewardAlternativeButton { IsEnabled = true });
            await Simulation.Frames(HolderDelayFrames);
            // Siblings are not in the order that the player sees, as after a hover in the real game.
            NGridCardHolder[] holders = [.. cards
                .Select((card, index) => new NGridCardHolder(card) { GlobalPosition = new Vector2 { X = 300 * index } })
                .Reverse()
                .Select(Add)];
            await Simulation.Animation();
            NClickableControl clicked = await NClickableControl.NextClick([skip, .. holders.Select(holder => holder.Hitbox)]);
            return (clicked.Parent as NCardHolder)?.CardModel;
        }
    }
}
