package io.powermon.operator.controller.budget.model;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** A row with steady and pulsing loads, PDUs that fail or read 0 W, and restarts, checked against the true power. */
class HallPropertiesTest {
    private static final int LIMIT = 700;
    private static final int WARNING = 630;

    /** A poll, then its reading's life of 25 s, and as long again if the next is disproved. */
    private static final int PDU_SECONDS = 60;

    private static final class Run {
        final Hall hall = new Hall();
        final Random random;
        final List<Rack> racks = new ArrayList<>();
        long operatorStart;

        /** How long it takes for a change to be all that the mean holds. */
        final int settling;

        final class Rack {
            final String name = "r" + racks.size();
            final Hall.Server server = hall.addServer(name, Hall.steady(200));
            final int unmetered;
            final List<Long> truth = new ArrayList<>(List.of(0L));
            long serverChanged;
            long lastTrueReading = -PDU_SECONDS;
            long lastPduFault;
            boolean pduWorks = true;
            State seen = State.Unknown;

            Rack(int unmetered) {
                this.unmetered = unmetered;
                if (hasPdu()) {
                    hall.addPdu(name, "{name: racks, group: " + name + "}", this::watts);
                }
            }

            boolean hasPdu() {
                return unmetered > 0;
            }

            long watts(long second) {
                return server.watts.applyAsLong(second) + unmetered;
            }

            void happen() {
                if (once(400)) {
                    int low = 100 * (1 + random.nextInt(8));
                    server.watts = once(2) ? Hall.steady(low) : Hall.pulsing(low, low + 600, once(2) ? 5 : 10);
                    serverChanged = hall.second;
                }
                // With its only node silent too, nothing could tell that a PDU's 0 W is false.
                if (pduWorks && once(server.reports ? 1500 : 50)) {
                    server.reports = !server.reports;
                    server.restartAgent();
                    serverChanged = hall.second;
                }
                boolean nodeIsHeard = server.reports && hall.second - serverChanged > hall.reportSeconds;
                if (hasPdu() && nodeIsHeard && once(pduWorks ? 600 : 200)) {
                    pduWorks = !pduWorks;
                    // The meter gives no watts for a chain that lacks a unit, just as for a PDU that is silent.
                    LongUnaryOperator broken = once(2) ? null : Hall.steady(0);
                    hall.pdus.put(name, pduWorks ? this::watts : broken);
                }
                if (!hasPdu() || (pduWorks && hall.meterRuns)) {
                    lastTrueReading = hall.second;
                } else {
                    lastPduFault = hall.second;
                }
                truth.add(watts(hall.second + 1));
            }

            LongStream lastSeconds(int seconds) {
                return truth.subList(Math.max(1, truth.size() - seconds), truth.size()).stream()
                        .mapToLong(watts -> watts);
            }

            void check() {
                Group shown = hall.group("racks", name);
                String when = "%s at second %d".formatted(shown, hall.second);
                boolean improved = seen.isAlert() && shown.state().compareTo(seen) > 0;
                if (improved || (shown.state() == State.Within && hall.second - operatorStart > 90)) {
                    assertThat(hall.second - lastTrueReading).as(when).isLessThan(PDU_SECONDS);
                }
                if (improved) {
                    assertThat(lastSeconds(settling).min().orElseThrow())
                            .as(when)
                            .isLessThan(threshold(seen));
                }
                if (shown.state().isAlert() && shown.state().compareTo(seen) < 0) {
                    assertThat(lastSeconds(settling + PDU_SECONDS).max().orElseThrow())
                            .as(when)
                            .isGreaterThanOrEqualTo(threshold(shown.state()));
                }
                if (server.reports && hall.second - Math.max(serverChanged, operatorStart) > settling) {
                    checkSettled(shown, when);
                }
                seen = shown.state();
            }

            void checkSettled(Group shown, String when) {
                if (lastSeconds(20).average().orElseThrow() - unmetered > LIMIT) {
                    assertThat(shown.state()).as(when).isEqualTo(State.Over);
                }
                if (hall.second - lastPduFault > settling + PDU_SECONDS
                        && lastSeconds(settling + PDU_SECONDS).max().orElseThrow() <= 600) {
                    assertThat(shown.state()).as(when).isEqualTo(State.Within);
                }
            }
        }

        Run(long seed) {
            random = new Random(seed);
            hall.reportSeconds = List.of(1, 10, 160).get(random.nextInt(3));
            hall.meterCountsEnergy = once(2);
            settling = 70 + 2 * hall.reportSeconds;
            hall.putBudget("racks", "perLabel: rack, limitWatts: " + LIMIT);
            hall.putBudget("row", "limitWatts: 2000");
            List.of(0, 50, 400).forEach(unmetered -> racks.add(new Rack(unmetered)));
        }

        boolean once(int in) {
            return random.nextInt(in) == 0;
        }

        static int threshold(State alert) {
            return alert == State.Over ? LIMIT + 1 : WARNING;
        }

        void disturb() {
            hall.meterRuns ^= once(hall.meterRuns ? 800 : 60);
            if (once(800)) {
                hall.restartOperator();
                operatorStart = hall.second;
            }
            racks.forEach(Rack::happen);
        }

        void step() {
            disturb();
            hall.run(1);
            racks.forEach(Rack::check);
            if (hall.second - operatorStart > PDU_SECONDS) {
                assertThat(wattsOf("row", "all"))
                        .as("the row at second %d", hall.second)
                        .isEqualTo(racks.stream()
                                .mapToLong(rack -> wattsOf("racks", rack.name))
                                .sum());
            }
        }

        long wattsOf(String budget, String group) {
            return requireNonNullElse(hall.group(budget, group).watts(), 0L);
        }
    }

    /** The racks draw at least 750 W, and their nodes alone as little as 300 W. */
    @Property(seed = "12", tries = 15, shrinking = ShrinkingMode.OFF)
    void noLossOrRestartMakesARowsLowPduBelieved(@ForAll long seed) {
        var run = new Run(seed);
        run.hall.addPdu("row", "{name: row}", Hall.steady(550));
        run.hall.run(30);
        for (int second = 0; second < 3000; second++) {
            run.disturb();
            run.hall.run(1);
            assertThat(run.hall.group("row", "all").hasOnlyLowerBound())
                    .as("at second %d", run.hall.second)
                    .isTrue();
        }
    }

    @Property(seed = "12", tries = 30, shrinking = ShrinkingMode.OFF)
    void noFalseAllClearNoFalseAlertAndARowIsItsRacks(@ForAll long seed) {
        var run = new Run(seed);
        for (int second = 0; second < 3000; second++) {
            run.step();
        }
    }
}
