"""A stall as lines of text, for the log and for reports."""

from game_mod.protocol.messages import Node, Stall


def name_stall(stall: Stall) -> str:
    """Say in one line what did not hold, and where."""
    facts = {"action": stall.action, "event": stall.event, "screen": stall.screen}
    said = [*(f"{name} {value}" for name, value in facts.items() if value), stall.detail]
    return f"stalled: {stall.cause}" + (f" ({'; '.join(filter(None, said))})" if any(said) else "")


def show_stall(stall: Stall) -> list[str]:
    """Give that line, and then an indented line for each node."""
    more = [f"  nodes left out: {stall.nodes_left_out}"] if stall.nodes_left_out else []
    return [name_stall(stall), *(f"  {_show_node(one)}" for one in stall.nodes), *more]


def _show_node(node: Node) -> str:
    visible = {True: ", visible", False: ", hidden", None: ""}[node.visible]
    enabled = {True: ", enabled", False: ", disabled", None: ""}[node.enabled]
    return f"{node.path}: {node.type}{visible}{enabled}"
