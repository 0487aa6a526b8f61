package io.powermon.operator.controller.budget.model;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.powermon.api.NodePower;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerMeter;
import io.powermon.api.PowerMeterStatus;
import io.powermon.api.TolerantReading;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.Freshness;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/** Servers with agents, PDUs with a meter, and an operator that judges budgets, second by second. */
public final class Hall {
    static final int POLL_SECONDS = 5;

    private static final KubernetesSerialization JSON = TolerantReading.serialization();

    public final List<Server> servers = new ArrayList<>();
    public final Map<String, PowerBudget> budgets = new LinkedHashMap<>();

    /** What the meter reads from each PDU, by the second. Null if it fails. */
    final Map<String, LongUnaryOperator> pdus = new LinkedHashMap<>();

    public int reportSeconds = 1;
    boolean meterCountsEnergy;
    boolean meterRuns = true;
    public long second;
    public Map<String, BudgetEvaluation> evaluations;
    public List<NodeState> nodes;
    Workloads workloads = pod -> null;

    private final List<String> listedPdus = new ArrayList<>();
    private final PowerMeter meter = Fixtures.parse("{metadata: {name: hall, uid: m}}", PowerMeter.class);
    private final Map<String, Long> pduJoules = new LinkedHashMap<>();
    private BudgetEvaluator evaluator = new BudgetEvaluator(pod -> workloads.of(pod));
    private PduReadings readings = new PduReadings();

    public final class Server {
        public LongUnaryOperator watts;
        public boolean reports = true;

        public Node node;

        /** The pod that draws all but 100 W. Null if its agent reports none. */
        String pod;

        private long started;
        private long joules;
        private NodeState state;

        Server(String rack, LongUnaryOperator watts) {
            this.watts = watts;
            node = new NodeBuilder()
                    .withNewMetadata()
                    .withName("n" + servers.size())
                    .addToLabels("rack", rack)
                    .endMetadata()
                    .build();
        }

        void restartAgent() {
            started = second;
            joules = 0;
        }

        private NodeState next() {
            joules += watts.applyAsLong(second);
            if (!reports) {
                state = stateOf(ReadingState.STALE, Map.of());
            } else if (state == null || second % reportSeconds == 0) {
                state = stateOf(
                        ReadingState.WHOLE_NODE,
                        Map.of(
                                "watts", watts.applyAsLong(second),
                                "agent", Map.of("startTime", "" + started),
                                "energy",
                                        Map.of("measuredJoules", joules, "measuredMillis", 1000 * (second - started))));
            }
            return state;
        }

        private NodeState stateOf(ReadingState reading, Map<String, Object> fields) {
            Map<String, Object> status = new HashMap<>(fields);
            if (pod != null) {
                status.put(
                        "topPods",
                        List.of(Map.of("namespace", "lab", "name", pod, "watts", watts.applyAsLong(second) - 100)));
            }
            NodePower power = JSON.convertValue(Map.of("metadata", Map.of(), "status", status), NodePower.class);
            return new NodeState(
                    node,
                    null,
                    power,
                    null,
                    reading,
                    Freshness.ReportAge.FRESH,
                    null,
                    null,
                    Fixtures.NOW,
                    Duration.ZERO);
        }
    }

    public static LongUnaryOperator steady(long watts) {
        return second -> watts;
    }

    /** Low at each multiple of its period. */
    public static LongUnaryOperator pulsing(long low, long high, int secondsOfEach) {
        return second -> second / secondsOfEach % 2 == 0 ? low : high;
    }

    public Server addServer(String rack, LongUnaryOperator watts) {
        var server = new Server(rack, watts);
        servers.add(server);
        return server;
    }

    /** Takes the spec's fields in YAML. */
    public void putBudget(String name, String fields) {
        PowerBudget edited = Fixtures.parse(
                "{metadata: {name: %1$s, uid: %1$s, generation: 1}, spec: {%2$s}}".formatted(name, fields),
                PowerBudget.class);
        budgets.computeIfAbsent(name, unused -> edited).setSpec(edited.getSpec());
    }

    void addPdu(String name, String groups, LongUnaryOperator watts) {
        pdus.put(name, watts);
        listedPdus.add("{name: %s, budgets: [%s]}".formatted(name, groups));
        listPdus();
    }

    void removePdu(String name) {
        listedPdus.removeIf(listed -> listed.startsWith("{name: " + name + ","));
        listPdus();
    }

    private void listPdus() {
        meter.setSpec(Fixtures.parse("{spec: {pdus: " + listedPdus + "}}", PowerMeter.class)
                .getSpec());
    }

    public void restartOperator() {
        evaluator = new BudgetEvaluator(pod -> workloads.of(pod));
        readings = new PduReadings();
    }

    public void run(int seconds) {
        for (int i = 0; i < seconds; i++) {
            second++;
            pdus.forEach(
                    (name, watts) -> pduJoules.merge(name, watts == null ? 0 : watts.applyAsLong(second), Long::sum));
            if (meterRuns && second % POLL_SECONDS == 0) {
                poll();
            }
            long nanos = second * 1_000_000_000;
            Instant now = Fixtures.NOW.plusSeconds(second);
            nodes = servers.stream().map(Server::next).toList();
            evaluations = evaluator.evaluate(
                    List.copyOf(budgets.values()), nodes, readings.update(List.of(meter), 0, nanos), now, nanos);
            evaluations
                    .values()
                    .forEach(evaluation -> evaluation
                            .budget()
                            .setStatus(BudgetStatusBuilder.status(evaluation.budget(), evaluation, now)));
        }
    }

    private void poll() {
        List<Map<String, Object>> polled = new ArrayList<>();
        pdus.forEach((name, watts) -> polled.add(
                watts == null
                        ? Map.of("name", name, "state", "Failing", "reason", "no answer")
                        : Map.of(
                                "name",
                                name,
                                "state",
                                "Working",
                                "watts",
                                watts.applyAsLong(second),
                                "epoch",
                                "e",
                                "joules",
                                pduJoules.get(name),
                                "measuredMillis",
                                meterCountsEnergy ? 1000 * second : 0)));
        meter.setStatus(JSON.convertValue(
                Map.of("sequence", second, "intervalSeconds", POLL_SECONDS, "pdus", polled), PowerMeterStatus.class));
    }

    Group group(String budget, String name) {
        return budgets.get(budget).getStatus().groups().stream()
                .filter(group -> group.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    public String conditions(String budget) {
        return budgets.get(budget).getStatus().conditions().stream()
                .map(c -> c.type() + " " + c.status() + " " + c.reason() + ": " + c.message())
                .collect(joining("\n"));
    }
}
