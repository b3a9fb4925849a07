namespace MegaCrit.Sts2.Core.Entities.Potions
{
    public enum PotionUsage { CombatOnly, AnyTime, Automatic }

    [UsedBy(UsedByAttribute.Agent)]
    public enum PotionRarity { [UsedBy(UsedByAttribute.Agent)] Common, [UsedBy(UsedByAttribute.Agent)] Rare }
}

namespace MegaCrit.Sts2.Core.Models
{
    public sealed class PotionModel : AbstractModel
    {
        internal PotionModel(PotionRule rule) : base(rule.Entry) => Rule = rule;

        public LocString Title => this.Read(new LocString(Content.TitleOf(Rule.Entry)));

        public LocString DynamicDescription => this.Read(new LocString(Effect.Text));

        public PotionUsage Usage => this.Read(Rule.Usage);

        public TargetType TargetType => this.Read(Rule.Target);

        public PotionRarity Rarity => this.Read(Rule.Usage == PotionUsage.Automatic ? PotionRarity.Rare : PotionRarity.Common);

        public IEnumerable<IHoverTip> ExtraHoverTips => this.Costly(Glossary.TipsFor(Effect.Text));

        public bool IsQueued { get => this.Read(field); internal set; }

        public bool PassesCustomUsabilityCheck => this.Costly(IsUsableHere);

        internal PotionRule Rule { get; }

        internal bool IsCanonical { get; init; }

        [UsedBy(UsedByAttribute.KitLib)]
        public PotionModel ToMutable() => this.Read(new PotionModel(Rule));

        private CardRule Effect => Rule.Effect with { Target = Rule.Target };

        private bool IsUsableHere => AsTheGame(() => Rule.SellsFor == 0 || NGame.Instance!.Room is NMerchantRoom { Inventory.IsOpen: false });

        private static RunState Run => RunManager.Instance.State!;

        private Player Owner => Array.Find(Run.Party, player => player.Belt.Contains(this)) ?? Run.Player;

        private static Fight? Fight => CombatManager.Instance.IsInProgress ? CombatManager.Instance.Fight : null;

        /// <summary>
        /// A use with a wrong target is dropped silently. Unlike a Self card, a Self potion needs the player's creature
        /// as its target.
        /// </summary>
        public void EnqueueManualUse(Creature? target) => UseByHand(target);

        internal void UseByHand(Creature? target) =>
            Input(AsTheGame(() => $"use_potion {Id.Entry} {target?.CombatId}".TrimEnd()), () => !IsQueued && !RunManager.Instance.LocksPotions && MayUse(target) ? () => Enqueue(target) : null);

        internal bool MayUse(Creature? target) =>
            Owner.Belt.Contains(this)
            && (Fight is { } fight ? fight.TakesInputFrom(Owner) && Usage != PotionUsage.Automatic : Usage == PotionUsage.AnyTime)
            && IsUsableHere
            && IsValidTarget(target);

        public bool IsValidTarget(Creature? target) => this.Read(TargetType switch
        {
            TargetType.AnyEnemy => target is { Monster: not null, IsAlive: true },
            TargetType.Self => target == Owner.Creature,
            TargetType.AnyPlayer => target == Owner.Creature || IsAlly(target),
            TargetType.AnyAlly or TargetType.Osty => (Rule.SuitsItsOwner && target == Owner.Creature) || IsAlly(target),
            _ => target == null,
        });

        internal async Task Use(Creature? target)
        {
            // The potion leaves its slot long before its effect is complete.
            Player owner = Owner;
            owner.Belt[Array.IndexOf(owner.Belt, this)] = null;
            await Animation();
            if (Fight is { } fight)
            {
                await fight.Apply(owner, Effect, target);
                fight.EndIfWon(owner);
            }
            else if (target == null || target == owner.Creature)
            {
                owner.Creature.Heal(Effect.Heal);
                owner.Gold += Rule.SellsFor;
            }
            else
            {
                Run.Coop!.Send(new("mend", $"{Run.Party.First(player => player.Creature == target).NetId}", $"{Effect.Heal}"));
            }
        }

        private bool IsAlly(Creature? target) => Run.Party.Any(player => player != Owner && player.Creature == target && target.IsAlive);

        private void Enqueue(Creature? target)
        {
            IsQueued = true;
            RunManager.Instance.ActionQueueSynchronizer!.Submit(new UsePotionAction(Array.IndexOf(Owner.Belt, this)) { Target = target });
        }
    }
}

namespace MegaCrit.Sts2.Core.Hooks
{
    [UsedBy(UsedByAttribute.Platform)]
    public static class Hook
    {
        /// <summary>A relic can refuse potions while slots are free. The buttons that offer them stay enabled.</summary>
        [UsedBy(UsedByAttribute.Platform)]
        public static bool ShouldProcurePotion(RunState run, CombatState? combat, PotionModel potion, Player player) =>
            typeof(Hook).Read(AsTheGame(() => !player.Has(RareContent.DryCork)));
    }
}
