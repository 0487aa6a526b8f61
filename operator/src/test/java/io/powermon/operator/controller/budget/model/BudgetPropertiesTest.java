package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.powermon.api.NodePower;
import io.powermon.api.PowerBudget;
import io.powermon.api.PowerBudgetSpecBuilder;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.api.PowerBudgetStatus.UnlistedGroup;
import io.powermon.api.TolerantReading;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.Freshness;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Random readings, silences, edits, restarts and failovers. All that is checked is what the status shows. {@link HallPropertiesTest} adds PDUs and pulses. */
class BudgetPropertiesTest {
    /** More than a status lists. Each has two nodes. */
    private static final int RACKS = 55;

    private static final KubernetesSerialization JSON = TolerantReading.serialization();
    private static final Map<String, NodePower> REPORTS = new HashMap<>();

    private enum Sensor {
        RELIABLE(ReadingState.WHOLE_NODE),
        FROZEN(ReadingState.WHOLE_NODE),
        SILENT(ReadingState.STALE),
        RAPL(ReadingState.CPU_AND_MEMORY);

        final ReadingState readingState;

        Sensor(ReadingState readingState) {
            this.readingState = readingState;
        }
    }

    private static final class Server {
        final Node node;
        int watts = 300;
        Sensor sensor = Sensor.RELIABLE;
        boolean heard = true;

        Server(int number) {
            node = new NodeBuilder()
                    .withNewMetadata()
                    .withName("n" + number)
                    .addToLabels("rack", "r" + number / 2)
                    .addToLabels("site", "x")
                    .endMetadata()
                    .build();
        }

        boolean isReliable() {
            return heard && sensor == Sensor.RELIABLE;
        }

        NodeState state() {
            String status = sensor == Sensor.FROZEN
                    ? "{watts: 9000, source: dcmi, sources: [{name: dcmi, flags: [Frozen]}]}"
                    : "{watts: " + (sensor == Sensor.RAPL ? watts / 2 : watts) + "}";
            NodePower power = REPORTS.computeIfAbsent(
                    status, key -> Fixtures.parse("{metadata: {}, status: " + key + "}", NodePower.class));
            return new NodeState(
                    node,
                    null,
                    power,
                    null,
                    heard ? sensor.readingState : ReadingState.UNCONFIRMED,
                    Freshness.ReportAge.FRESH,
                    null,
                    null,
                    Fixtures.NOW,
                    Duration.ZERO);
        }
    }

    /** One rack as a reader of the status has seen it. */
    private static final class Seen {
        State state = State.Unknown;
        long peak;
        long lastWholeSecond;
        long wattsBehindAlert;
        final List<Long> trueWatts = new ArrayList<>();

        long meanOver(int seconds) {
            return Math.round(trueWatts.subList(Math.max(0, trueWatts.size() - seconds), trueWatts.size()).stream()
                            .mapToDouble(watts -> watts)
                            .sum()
                    / seconds);
        }
    }

    private static final class Run {
        final Random random;
        final List<Server> servers =
                IntStream.range(0, 2 * RACKS).mapToObj(Server::new).toList();
        final List<Seen> racks = Stream.generate(Seen::new).limit(RACKS).toList();
        final PowerBudget budget = Fixtures.parse(
                "{metadata: {name: b, uid: b, generation: 1}, spec: {perLabel: rack, limitWatts: 1000}}",
                PowerBudget.class);
        BudgetEvaluator evaluator = new BudgetEvaluator(pod -> null);
        long second;

        Run(long seed) {
            random = new Random(seed);
        }

        <T> T oneOf(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }

        void happen() {
            second++;
            for (Server server : servers) {
                server.watts = random.nextInt(8) == 0 ? 50 * (2 + random.nextInt(14)) : server.watts;
                if (random.nextInt(server.sensor == Sensor.RELIABLE ? 40 : 6) == 0) {
                    server.sensor =
                            server.sensor == Sensor.RELIABLE ? oneOf(List.of(Sensor.values())) : Sensor.RELIABLE;
                }
                server.heard |= random.nextInt(3) == 0;
            }
            if (random.nextInt(8) == 0) {
                edit();
            }
            if (random.nextInt(12) == 0) {
                failOver();
                if (random.nextBoolean()) {
                    second += oneOf(List.of(10, 60, 3000));
                    servers.forEach(server -> server.heard = false);
                }
            }
        }

        void edit() {
            Map<String, String> selector = random.nextInt(10) == 0
                    ? oneOf(List.of(Map.of(), Map.of("site", "x")))
                    : budget.getSpec().nodeSelector();
            if (!selector.equals(budget.getSpec().nodeSelector())) {
                racks.forEach(seen -> seen.peak = 0);
            }
            budget.setSpec(PowerBudgetSpecBuilder.builder()
                    .nodeSelector(selector)
                    .limitWatts(oneOf(List.of(500, 600, 1000, 1400)))
                    .perLabel("rack")
                    .warningPercent(oneOf(List.of(70, 90, 100)))
                    .hysteresisPercent(oneOf(List.of(0, 3, 20)))
                    .holdSeconds(oneOf(List.of(0, 3, 120)))
                    .build());
            budget.getMetadata().setGeneration(budget.getMetadata().getGeneration() + 1);
        }

        void failOver() {
            evaluator = new BudgetEvaluator(pod -> null);
            budget.setStatus(budget.getStatus() == null ? null : JSON.clone(budget.getStatus()));
        }

        void evaluateAndCheck() {
            Instant now = Fixtures.NOW.plusSeconds(second);
            List<NodeState> nodes = servers.stream().map(Server::state).toList();
            PowerBudgetStatus status = BudgetStatusBuilder.status(
                    budget,
                    evaluator
                            .evaluate(List.of(budget), nodes, Map.of(), now, second * 1_000_000_000)
                            .get("b"),
                    now);
            budget.setStatus(status);

            assertThat(BudgetStatusDiff.statesOf(status)).hasSize(RACKS);
            status.groups().forEach(this::checkPending);
            Stream.concat(
                            status.groups().stream().map(group -> UnlistedGroup.of(group, null)),
                            status.unlistedGroups().stream())
                    .forEach(this::check);
        }

        List<Server> serversOf(String rack) {
            int first = 2 * Integer.parseInt(rack.substring(1));
            return servers.subList(first, first + 2);
        }

        /** What it takes to raise that alert. */
        long threshold(State alert) {
            int limit = budget.getSpec().limitWatts();
            return alert == State.Over
                    ? limit + 1
                    : (long) limit * budget.getSpec().warningPercent() / 100;
        }

        void check(UnlistedGroup shown) {
            Seen seen = racks.get(Integer.parseInt(shown.name().substring(1)));
            long watts = serversOf(shown.name()).stream()
                    .mapToLong(server -> server.watts)
                    .sum();
            boolean whole = serversOf(shown.name()).stream().allMatch(Server::isReliable);
            seen.trueWatts.add(watts);
            long mean = seen.meanOver(Math.max(60, budget.getSpec().holdSeconds()));
            seen.lastWholeSecond = whole ? second : seen.lastWholeSecond;

            if (shown.state() == State.Within) {
                assertThat(second - seen.lastWholeSecond)
                        .as("the age of a Within")
                        .isLessThanOrEqualTo(90);
                assertThat(seen.state == State.Within || (whole && watts < threshold(State.Warning)))
                        .as("%s entered Within at %d W", shown, watts)
                        .isTrue();
            }
            if (seen.state.isAlert() && shown.state().compareTo(seen.state) > 0) {
                boolean disproved = whole && watts < threshold(seen.state);
                boolean editedAway = seen.wattsBehindAlert < threshold(seen.state);
                assertThat(disproved || editedAway)
                        .as("%s lost its %s at %d W", shown, seen.state, watts)
                        .isTrue();
            }
            if (shown.state().isAlert() && shown.state().compareTo(seen.state) < 0) {
                assertThat(Math.max(watts, mean))
                        .as("the true power behind a new alert")
                        .isGreaterThanOrEqualTo(threshold(shown.state()));
                seen.wattsBehindAlert = threshold(shown.state());
            }
            if (shown.state().isAlert() && whole && watts >= threshold(shown.state())) {
                seen.wattsBehindAlert = watts;
            } else if (shown.state().isAlert() && whole && mean >= threshold(shown.state())) {
                seen.wattsBehindAlert = Math.min(seen.wattsBehindAlert, threshold(shown.state()));
            }
            long peak = requireNonNullElse(shown.peakWatts(), 0L);
            assertThat(peak).isBetween(Math.max(seen.peak, whole ? watts : 0), 1500L);
            seen.peak = peak;
            seen.state = shown.state();
        }

        void checkPending(Group shown) {
            if (serversOf(shown.name()).stream().allMatch(Server::isReliable)) {
                Stream.of(State.Over, State.Warning)
                        .filter(alert -> shown.watts() >= threshold(alert) && alert.compareTo(shown.state()) < 0)
                        .findFirst()
                        .ifPresent(due ->
                                assertThat(shown.pendingState()).as("%s", shown).isEqualTo(due));
            }
        }
    }

    @Property(seed = "11", tries = 60, shrinking = ShrinkingMode.OFF)
    void noFalseAllClearAndNoLostAlertOrPeak(@ForAll long seed) {
        var run = new Run(seed);
        for (int step = 0; step < 150; step++) {
            run.happen();
            run.evaluateAndCheck();
        }
    }
}
