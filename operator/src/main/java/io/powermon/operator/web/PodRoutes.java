package io.powermon.operator.web;

import io.powermon.api.Api;
import io.powermon.operator.access.HttpRefusal;
import io.powermon.operator.web.view.LiveData;
import io.powermon.operator.web.view.RunningPods;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.Set;

/** Serves the running pods' watts in the API. */
@Singleton
class PodRoutes {

    private final LiveFigures live;

    PodRoutes(LiveFigures live) {
        this.live = live;
    }

    void pods(RoutingContext request) {
        if (!Set.of("namespace").containsAll(request.queryParams().names())
                || request.queryParams().getAll("namespace").size() > 1) {
            throw new HttpRefusal(400, "the only parameter is namespace, given once");
        }
        Viewer viewer = Viewer.of(request);
        LiveData data = live.latest().orElseThrow(() -> new HttpRefusal(503, live.whyNone(viewer)));
        RunningPods running = RunningPods.of(data, viewer.namespaceIn(Requests.query(request)), viewer.seesCluster());
        var pods = new JsonArray();
        for (RunningPods.Entry entry : running.largestFirst()) {
            var pod = JsonObject.of(
                    "namespace",
                    entry.pod().namespace(),
                    "name",
                    entry.pod().name(),
                    "watts",
                    entry.pod().watts(),
                    "lower_bound",
                    entry.pod().lowerBound(),
                    "age_seconds",
                    entry.ageSeconds());
            pods.add(viewer.seesCluster() ? pod.put("node", entry.pod().node()) : pod);
        }
        Responses.send(
                request.response(),
                200,
                "application/json",
                JsonObject.of(
                                        "time",
                                        Api.timestamp(data.sync().time()),
                                        "notes",
                                        new JsonArray(running.notes()),
                                        "pods",
                                        pods)
                                .encode()
                        + "\n");
    }
}
