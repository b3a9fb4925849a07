namespace MegaCrit.Sts2.Core.Rewards
{
    public abstract class Reward
    {
        internal Reward(string description) => Description = new LocString(description);

        public LocString Description { get => this.Read(field); }

        public bool SuccessfullySelected { get => this.Read(field); internal set; }

        private protected static Player Player => RunManager.Instance.State!.Player;

        /// <summary>Returns false if nothing was taken, which leaves the reward on offer.</summary>
        internal abstract Task<bool> Claim();

        private protected static async Task<bool> Give(AbstractModel thing)
        {
            await Player.Obtain(thing);
            return true;
        }
    }

    public sealed class GoldReward : Reward
    {
        internal GoldReward(int amount) : base($"{amount} [gold]Gold[/gold]") => Amount = amount;

        public int Amount { get => this.Read(field); }

        internal override Task<bool> Claim()
        {
            Player.Gold += Amount;
            return Task.FromResult(true);
        }
    }

    public sealed class PotionReward : Reward
    {
        internal PotionReward(PotionModel potion) : base(Content.TitleOf(potion.Id.Entry)) => Potion = potion;

        public PotionModel? Potion { get => this.Read(field); }

        internal override Task<bool> Claim() => Player.TakesPotions ? Give(Potion!) : Task.FromResult(false);
    }

    public sealed class RelicReward : Reward
    {
        private readonly RelicModel _relic;

        internal RelicReward(RelicModel relic) : base(Content.TitleOf(relic.Id.Entry)) => _relic = relic;

        public RelicModel? Relic => this.Read(_relic);

        internal override Task<bool> Claim() => Give(_relic);
    }

    public sealed class SpecialCardReward : Reward
    {
        [UsedBy(UsedByAttribute.Strategist)]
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
        private CardModel[] _cards;
        private bool _wasRerolled;

        internal CardReward(CardModel[] cards) : base("Add a card to your deck") => _cards = cards;

        internal bool CanSkip { get; init; } = true;

        /// <summary>Skip is not always the first alternative.</summary>
        private string[] Alternatives => [.. new (bool IsOffered, string Id)[]
        {
            (!_wasRerolled && Player.Shelf.Any(relic => relic.Id.Entry == FullContent.SecondOpinion), "REROLL"),
            (CanSkip, "Skip"),
            (CanSkip && Player.Shelf.Any(relic => relic.Id.Entry == FullContent.OfferingBowl), "SACRIFICE"),
        }.Where(one => one.IsOffered).Select(one => one.Id)];

        internal override async Task<bool> Claim()
        {
            (CardModel? picked, string? alternative) = await Choices.Over(new NCardRewardSelectionScreen(), async screen =>
            {
                var choice = await screen.Choose(_cards, Alternatives);
                if (choice.Alternative == "REROLL")
                {
                    (_cards, _wasRerolled) = (Content.Cards(RunManager.Instance.State!.Dice($"reroll {_cards[0].Id.Entry}", PlayerRngType.Rewards), _cards.Length), true);
                    choice = await screen.Choose(_cards, Alternatives);
                }
                return choice;
            });
            if (picked == null)
            {
                Player.Creature.MaxHp += alternative == "SACRIFICE" ? 2 : 0;
                return alternative == "SACRIFICE";
            }
            // The card flies to the deck over a rewards screen that already looks ready.
            await Animation();
            return await Give(picked);
        }
    }
}
