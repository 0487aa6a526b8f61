package io.powermon.agent.kube.nodepower;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.powermon.agent.json.Json;
import io.powermon.agent.kube.ApiServer;
import io.powermon.api.Api;
import io.powermon.api.MeterReading;
import io.powermon.api.NodePowerSpec;
import io.powermon.api.NodePowerStatus;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Watches the node's NodePower and writes its status. Its watch never reconnects by itself: the reporter does that, with jitter. */
final class NodePowerClient {
    private static final String API_VERSION = Api.GROUP + "/" + Api.VERSION;
    private static final String COLLECTION = "/apis/" + API_VERSION + "/nodepowers";
    private static final int SILENCE_GRACE_SECONDS = 30;

    private final ApiServer api;
    private final String node;
    private final String ownOnly;
    private final Runnable onChange;
    private final MeterListener onMeter;
    private volatile boolean hasMeter;
    private ObservedSpec observed = ObservedSpec.NONE;
    private @Nullable Subscription subscription;
    private long listedSequence;

    /**
     * The latest spec.
     *
     * @param problem why there is none
     */
    record ObservedSpec(
            String uid, long generation, @Nullable NodePowerSpec spec, String problem) {
        static final ObservedSpec NONE =
                new ObservedSpec("", 0, null, "the operator has not assigned this node to a monitor");
    }

    interface MeterListener {
        void accept(@Nullable MeterReading reading, boolean seenArriving);
    }

    NodePowerClient(ApiServer api, String node, Runnable onChange, MeterListener onMeter) {
        this.onMeter = onMeter;
        this.api = api;
        this.node = URLEncoder.encode(node, UTF_8);
        this.ownOnly = COLLECTION + "?fieldSelector=metadata.name%3D" + this.node;
        this.onChange = onChange;
    }

    /** Each report comes back as an event, so a watch that has missed two is taken for dead. */
    boolean isWatching() {
        NodePowerSpec spec = observed().spec();
        long seconds = (spec == null ? 0 : 2L * spec.reportIntervalSeconds()) + SILENCE_GRACE_SECONDS;
        return subscription != null
                && !subscription.ended
                && System.nanoTime() - subscription.heardNanos < TimeUnit.SECONDS.toNanos(seconds);
    }

    /** Returns whether the NodePower exists and has never had a report. */
    boolean watch() throws IOException {
        close();
        JsonNode list = list();
        observe(list.at("/items/0"));
        observeMeter(list.at("/items/0"), false);
        int seconds = new Random().nextInt(1800, 3600);
        subscription = new Subscription(ownOnly + "&watch=true&timeoutSeconds=" + seconds + "&resourceVersion="
                + list.at("/metadata/resourceVersion").asText());
        JsonNode sequence = list.at("/items/0/status/sequence");
        listedSequence = sequence.asLong();
        return list.at("/items/0").isObject() && sequence.isMissingNode();
    }

    /** The status's sequence when the watch began. The API server refuses a report with a lower one. */
    long listedSequence() {
        return listedSequence;
    }

    void close() {
        if (subscription != null) {
            subscription.cancel();
        }
    }

    /** What an earlier process left. Only these fields are read, so that no other version's additions can spoil them. */
    NodePowerStatus lastReport() throws IOException {
        ObjectNode status =
                list().at("/items/0/status") instanceof ObjectNode found ? found : Json.MAPPER.createObjectNode();
        return Json.MAPPER.treeToValue(
                status.retain("energyJoules", "energy", "gpus", "sequence", "reportTime"), NodePowerStatus.class);
    }

    /** The reply holds the current spec, so a watch that has silently died delays a change by one report at most. */
    void apply(NodePowerStatus status) throws IOException {
        byte[] body = Json.MAPPER.writeValueAsBytes(Map.of(
                "apiVersion", API_VERSION, "kind", "NodePower", "metadata", Map.of("name", node), "status", status));
        String reply = api.apply(COLLECTION + "/" + node + "/status", body);
        if (!isEcho(reply)) {
            observe(Json.MAPPER.readTree(reply));
        }
    }

    private JsonNode list() throws IOException {
        return Json.MAPPER.readTree(api.get(ownOnly));
    }

    /** Each report comes back twice, as the reply and as an event. With the same spec, neither is worth parsing. */
    private synchronized boolean isEcho(String json) {
        return json.contains("\"generation\":" + observed.generation + ",")
                && json.contains("\"uid\":\"" + observed.uid + "\"");
    }

    synchronized ObservedSpec observed() {
        return observed;
    }

    /** Returns whether the spec is new. Replies and watch events can overtake each other. */
    private synchronized boolean observe(JsonNode object) {
        String uid = object.at("/metadata/uid").asText();
        long generation = object.at("/metadata/generation").asLong();
        if (uid.equals(observed.uid) && generation <= observed.generation) {
            return false;
        }
        try {
            observed = new ObservedSpec(
                    uid,
                    generation,
                    object.has("spec") ? Json.MAPPER.treeToValue(object.get("spec"), NodePowerSpec.class) : null,
                    ObservedSpec.NONE.problem);
        } catch (JsonProcessingException e) {
            // Going on with the last spec keeps the node measured.
            observed = new ObservedSpec(
                    uid, generation, observed.spec, "cannot read the NodePower's spec: " + e.getOriginalMessage());
        }
        return true;
    }

    /** Only lists and watch events come here, since they are in order. */
    private void observeMeter(JsonNode object, boolean seenArriving) {
        JsonNode meter = object.at("/status/meter");
        hasMeter = meter.isObject();
        try {
            onMeter.accept(meter.isObject() ? Json.MAPPER.treeToValue(meter, MeterReading.class) : null, seenArriving);
        } catch (JsonProcessingException e) {
            onMeter.accept(null, seenArriving);
        }
    }

    /** A watch is a reply that never ends, with one event on each line. */
    private final class Subscription {
        private final Runnable hangUp;
        private volatile long heardNanos = System.nanoTime();
        private volatile boolean ended;

        Subscription(String path) throws IOException {
            hangUp = api.watch(path, this::onLine, this::end);
        }

        void cancel() {
            ended = true;
            hangUp.run();
        }

        private void end() {
            ended = true;
            onChange.run();
        }

        private void onLine(String line) {
            heardNanos = System.nanoTime();
            if (line.startsWith("{\"type\":\"MODIFIED\"")
                    && isEcho(line)
                    && !hasMeter
                    && !line.contains("\"meter\":{")) {
                return;
            }
            try {
                JsonNode event = Json.MAPPER.readTree(line);
                String type = event.path("type").asText();
                if (!Set.of("ADDED", "MODIFIED", "DELETED").contains(type)) {
                    end();
                } else if (!ended) {
                    JsonNode object = type.equals("DELETED") ? Json.MAPPER.missingNode() : event.path("object");
                    observeMeter(object, true);
                    if (observe(object)) {
                        onChange.run();
                    }
                }
            } catch (JsonProcessingException e) {
                end();
            }
        }
    }
}
