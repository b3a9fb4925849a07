"""Turns the model's party and actions into the peers and the catalog of coop-native-v1."""

import hashlib
from collections.abc import Iterable

from game_mod.ingame.profiles.ascension.coop.messages import ActionKind, LocalAction, Vote
from game_mod.ingame.profiles.ascension.envelope import Json
from game_mod.ingame.service import Action, GameSnapshot, observation_json
from game_mod.protocol.ids import id_part
from game_mod.protocol.messages import MOST_PLAYERS
from game_mod.protocol.model import Ally, Kind, Loading, Party

_PEER = "peer:"
# A game that has lost the others no longer knows them, but an observation must have two peers.
_LOST_HOST = Ally(id="lost-host", character=None, connected=False)
_NO_DIGEST = "0" * 64
_ACTIONS: dict[str, ActionKind] = {
    Kind.PLAY_CARD: "play_card",
    Kind.END_TURN: "end_turn",
    Kind.PICK_CARD: "select_card",
    Kind.CLAIM_REWARD: "choose_reward",
    Kind.CONFIRM: "confirm_selection",
}
# The kinds of action that cast a vote in each poll. The profile counts ending a turn as an action.
_VOTES: dict[str | None, tuple[Kind, ...]] = {
    "ready": (Kind.READY,),
    "map": (Kind.TRAVEL,),
    "event": (Kind.CHOOSE, Kind.CONFIRM_VICTORY),
    "chest": (Kind.PICK_RELIC, Kind.SKIP),
    "next_act": (Kind.PROCEED,),
}
# By the kind of an action or the proposal of a vote. The profile has no effect for the others.
_EFFECTS: dict[str, str] = {
    "play_card": "native_play_card_settled",
    "end_turn": "native_end_turn_settled",
    "event": "native_shared_event_vote_settled",
    "chest": "native_treasure_relic_vote_settled",
}

Move = LocalAction | Vote


def peer_of(player: str) -> str:
    return _PEER + player


def player_of(peer: str) -> str:
    return peer.removeprefix(_PEER)


def party_in(snapshot: GameSnapshot | None) -> Party | None:
    """Return the party, unless there is none or the profile has no room for one of its size."""
    party = snapshot.observation.party if snapshot else None
    if party and not party.connected and not party.allies:
        party = party.model_copy(update={"allies": (_LOST_HOST,)})
    return party if party and 0 < len(party.allies) < MOST_PLAYERS else None


def party_to_rejoin(peer: str) -> Party:
    """A game that has been started again knows no party, so the request says who it was."""
    return Party(me=player_of(peer), role="client", allies=(_LOST_HOST,), connected=False)


def digest_of(snapshot: GameSnapshot) -> str:
    """This covers what the local player sees, so no two peers have the same."""
    return hashlib.sha256(observation_json(snapshot)).hexdigest()


def checkpoint_of(snapshot: GameSnapshot) -> str:
    return f"checkpoint:{snapshot.generation}"


def observe(snapshot: GameSnapshot, party: Party, generation: int) -> Json:
    """Each mod counts its own generations, so the authority is this mod since its start.

    That also holds through a rejoin, during which the gateway allows no change of authority.
    """
    seen = snapshot.observation
    authority, epoch = f"authority:{party.me}", f"epoch:{snapshot.state_id.partition(':')[0]}"
    checksums = "divergent" if party.diverged else "enabled_unread"
    local = {
        "peer_token": peer_of(party.me),
        "authority_id": authority,
        "role": "local",
        "connected": True,
        "peer_generation": generation,
        "state_digest": digest_of(snapshot),
        "rejoin_epoch": 0,
        "authority_epoch": epoch,
        "checkpoint_id": checkpoint_of(snapshot),
        "digest_known": True,
        "is_loading": isinstance(seen.screen, Loading),
        "is_divergent": party.diverged,
        "checksum_status": checksums,
    }
    allies = (
        {
            "peer_token": peer_of(ally.id),
            "authority_id": authority,
            "role": "ally",
            "connected": party.connected and bool(ally.connected),
            "peer_generation": 0,
            "state_digest": _NO_DIGEST,
            "rejoin_epoch": 0,
            "authority_epoch": epoch,
            "checkpoint_id": None,
            "digest_known": False,
            "is_loading": False,
            "is_divergent": False,
            "checksum_status": "unavailable",
        }
        for ally in party.allies
    )
    return {
        "host_authority_epoch": epoch,
        "authority_id": authority,
        "run_id": f"run:{id_part(seen.run.seed or 'unknown') if seen.run else 'none'}",
        "host_generation": generation,
        "state_digest": local["state_digest"],
        "checkpoint_id": checkpoint_of(snapshot),
        "checksum_status": checksums,
        "host_digest_known": True,
        "host_loading": local["is_loading"],
        "host_divergent": party.diverged,
        "peers": (local, *allies),
        "host_sequence_kind": "adapter_sequence",
        "checksum_algorithm": "sha256",
        "native_checksum": None,
    }


def moves_of(party: Party, actions: Iterable[Action]) -> dict[Move, Action]:
    """Return each action that the profile has a word for, by that word."""
    players = {party.me, *(ally.id for ally in party.allies)}
    moves: dict[Move, Action] = {}
    for action in actions:
        if party.poll and action.kind in _VOTES.get(party.poll, ()):
            vote = Vote(proposal_id=party.poll, voter_peer=peer_of(party.me), choice=action.id)
            moves[vote] = action
        elif kind := _ACTIONS.get(action.kind):
            target = peer_of(action.target) if action.target and action.target in players else None
            moves[LocalAction(kind=kind, action_id=action.id, target_peer=target)] = action
    return moves


def action_of(party: Party, move: Move) -> Action | None:
    """Return the action that a move names. Whether it is legal is judged when its turn comes."""
    id = move.choice if isinstance(move, Vote) else move.action_id
    kind, subject, target = [*id.split("/", 2), None, None][:3]
    return moves_of(party, [Action(kind or "", subject, target)]).get(move)


def effect_of(move: Move) -> str | None:
    return _EFFECTS.get(move.proposal_id if isinstance(move, Vote) else move.kind)
