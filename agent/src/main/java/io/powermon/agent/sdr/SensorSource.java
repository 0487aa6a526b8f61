package io.powermon.agent.sdr;

import static java.util.stream.Collectors.joining;

import io.powermon.agent.ipmi.Bmc;
import io.powermon.agent.ipmi.BmcSource;
import io.powermon.agent.source.Reading;
import io.powermon.agent.source.SourceFault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The node's power as the sum of IPMI sensors. One unreadable sensor leaves the sum unknown. */
public final class SensorSource implements BmcSource {
    private final Bmc bmc;
    private final RepositoryCache cache;
    private final List<String> names;
    private @Nullable Repository chosenFrom;
    private List<Sensor> chosen = List.of();

    /** With no names, it chooses the sensors itself. */
    public SensorSource(Bmc bmc, RepositoryCache cache, List<String> names) {
        this.bmc = bmc;
        this.cache = cache;
        this.names = names;
    }

    @Override
    public String name() {
        return "sensors";
    }

    @Override
    public Duration deadline() {
        return RepositoryWalk.MAX_TIME.plus(BmcSource.super.deadline());
    }

    @Override
    public Reading read() throws SourceFault {
        try (Bmc.Session session = bmc.open()) {
            choose(cache.get(session, chosen.isEmpty()));
            List<Reading.Gauge> parts = new ArrayList<>();
            for (Sensor sensor : chosen) {
                parts.add(sensor.read(session));
            }
            return new Reading.Gauge(
                    parts.stream().mapToDouble(Reading.Gauge::watts).sum(),
                    parts.stream().map(Reading::detail).collect(joining(" + ")),
                    Set.of(),
                    parts.stream().anyMatch(Reading.Gauge::atFullScale));
        }
    }

    private void choose(Repository repository) throws SourceFault {
        if (chosen.isEmpty() || !repository.equals(chosenFrom)) {
            chosen = List.of();
            chosen = SensorChoice.of(repository, names);
            chosenFrom = repository;
        }
    }
}
