namespace MegaCrit.Sts2.Core.Rewards
{
    public abstract class Reward
    {
        internal Reward(string description) => Description = new LocString(description);

        public LocString Description { get => OnMain(field); }

        public bool SuccessfullySelected { get => OnMain(field); internal set; }

        private protected static Player Player => RunManager.Instance.State!.Player;

        /// <summary>False if nothing was taken, which leaves the reward on offer.</summary>
        internal abstract Task<bool> Claim();

        private protected static Task<bool> Give(AbstractModel thing)
        {
            Player.Gain(thing);
            return Task.FromResult(true);
        }
    }

    public sealed class GoldReward : Reward
    {
        internal GoldReward(int amount) : base($"{amount} [gold]Gold[/gold]") => Amount = amount;

        public int Amount { get => OnMain(field); }

        internal override Task<bool> Claim()
        {
            Player.Gold += Amount;
            return Task.FromResult(true);
        }
    }

    public sealed class PotionReward : Reward
    {
        internal PotionReward(PotionModel potion) : base(Content.TitleOf(potion.Id.Entry)) => Potion = potion;

        public PotionModel? Potion { get => OnMain(field); }

        internal override Task<bool> Claim() => Player.HasFreeSlot ? Give(Potion!) : Task.FromResult(false);
    }

    public sealed class RelicReward : Reward
    {
        private readonly RelicModel _relic;

        internal RelicReward(RelicModel relic) : base(Content.TitleOf(relic.Id.Entry)) => _relic = relic;

        internal override Task<bool> Claim() => Give(_relic);
    }

    public sealed class SpecialCardReward : Reward
    {
        private readonly CardModel _card;

        internal SpecialCardReward(CardModel card) : base(card.Rule.Title) => _card = card;

        internal override Task<bool> Claim() => Give(_card);
    }

    public sealed class CardRemovalReward : Reward
    {
        internal CardRemovalReward() : base("Remove a card from your deck") { }

        internal override Task<bool> Claim() => Choices.RemoveCards(1);
    }

    public sealed class CardReward : Reward
    {
        private readonly CardModel[] _cards;

        internal CardReward(CardModel[] cards) : base("Add a card to your deck") => _cards = cards;

        internal override async Task<bool> Claim()
        {
            if (await Choices.Over(new NCardRewardSelectionScreen(), screen => screen.Choose(_cards)) is not { } picked)
            {
                return false;
            }
            // The card flies to the deck over a rewards screen that already looks ready.
            await Animation();
            return await Give(picked);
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
            await Animation();
            while (await NClickableControl.NextClick([.. buttons], stayEnabled: true) is NRewardButton { Reward: { } reward } button)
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
