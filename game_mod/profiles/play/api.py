"""The table of the direct API's routes."""

import functools
import json

from game_mod.core.admission import RefusalError, Request
from game_mod.profiles.play import acting, encode, openapi, reading
from game_mod.profiles.play import messages as m
from game_mod.profiles.play.endpoint import Endpoint
from game_mod.profiles.play.monitor import METRICS, Monitor
from game_mod.profiles.play.problems import explain, refusal
from game_mod.profiles.play.sights import PNG, SightRoutes, Sights
from game_mod.profiles.route import Call, Failure, Reply, Route
from game_mod.sts2.model import ActMap, RunSetup

_OUTCOMES = dict.fromkeys((200, 202, 409, 503), m.Outcome)


class PlayApi:
    """`setup` is for a run whose start does not bring its own."""

    prefix = "/play/"

    def __init__(self, sights: Sights, monitor: Monitor, setup: RunSetup) -> None:
        seeing = SightRoutes(sights)
        self._endpoints = (
            Endpoint(
                "GET",
                "state",
                "The state and its actions",
                reading.state,
                {200: m.State},
                m.StateQuery,
            ),
            Endpoint(
                "POST",
                "act",
                "Act, and wait for the next decision",
                acting.act,
                _OUTCOMES,
                m.ViewQuery,
                m.Act,
            ),
            Endpoint(
                "POST",
                "run",
                "Start a run",
                functools.partial(acting.start_run, setup),
                _OUTCOMES,
                m.ViewQuery,
                m.StartRun,
            ),
            Endpoint(
                "POST",
                "run/abandon",
                "Give up the run",
                acting.abandon_run,
                _OUTCOMES,
                m.ViewQuery,
                m.AbandonRun,
            ),
            Endpoint(
                "GET",
                "operations/{id}",
                "How an action stands",
                acting.follow,
                {200: m.Outcome, 202: m.Outcome},
                m.OperationQuery,
            ),
            Endpoint(
                "DELETE",
                "operations/{id}",
                "Cancel an action that has not started",
                acting.cancel,
                {200: m.Outcome},
                m.ViewQuery,
            ),
            Endpoint(
                "GET",
                "events",
                "Events named state (a State), operation (an Outcome) and gap (a Gap)",
                reading.Events().handle,
                {200: reading.EVENT_STREAM},
            ),
            Endpoint("GET", "map", "The act's map", seeing.act_map, {200: ActMap}, m.ViewQuery),
            Endpoint(
                "GET",
                "lookup",
                "Search the game's cards, relics and potions",
                seeing.lookup,
                {200: m.Page},
                m.LookupQuery,
            ),
            Endpoint("GET", "screenshot", "What the game shows", seeing.screenshot, {200: PNG}),
            Endpoint("GET", "health", "How the mod is", monitor.health, {200: m.Health}),
            Endpoint("GET", "metrics", "For Prometheus", monitor.metrics, {200: METRICS}),
            Endpoint("PUT", "lease", "Bind the lease in the headers", acting.bind, {200: m.Bound}),
            Endpoint("DELETE", "lease", "Release the lease", acting.release, {200: m.Released}),
            Endpoint(
                "GET", "openapi.json", "This document", self._describe, {200: "application/json"}
            ),
        )
        self._routes = tuple(endpoint.route() for endpoint in self._endpoints)

    def find(self, request: Request) -> Route:
        path = request.path.partition("?")[0]
        for route in self._routes:
            if route.matches(request.method, path):
                return route
        if methods := [one.method for one in self._routes if one.matches(one.method, path)]:
            message = f"This route does not take {request.method[:20]}."
            error = refusal(405, "method_not_allowed", message, f"Use {' or '.join(methods)}.")
            error.details["allow"] = ", ".join(methods)
            raise error
        remedy = f"See {m.PREFIX}openapi.json."
        raise refusal(404, "route_not_found", "There is no such route.", remedy)

    def refuse(self, error: Failure) -> Reply:
        status, problem = explain(error)
        headers = {401: ("WWW-Authenticate", "Bearer")}
        if status == 405 and isinstance(error, RefusalError):
            headers[405] = ("Allow", error.details["allow"])
        body = encode.json_reply(status, m.Refusal(error=problem)).body
        return Reply(status, body, headers=(headers[status],) if status in headers else ())

    async def _describe(self, _call: Call, _query: m.NoQuery, _body: None) -> Reply:
        return self._document

    @functools.cached_property
    def _document(self) -> Reply:
        return Reply(200, json.dumps(openapi.describe(self._endpoints)).encode())
