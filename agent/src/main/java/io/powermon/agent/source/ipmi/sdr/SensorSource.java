package io.powermon.agent.source.ipmi.sdr;

import io.powermon.agent.source.ipmi.Bmc;
import io.powermon.agent.source.ipmi.BmcSource;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The node's power as the sum of IPMI sensors. */
public final class SensorSource implements BmcSource {
    private static final int READS_PER_CHECK = 360;

    private final Bmc bmc;
    private final RepositoryCache cache;
    private final List<String> names;
    private @Nullable Repository chosenFrom;
    private List<Sensor> chosen = List.of();
    private boolean choseSupplies;
    private int readsUntilCheck;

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
        return readWithin(RepositoryWalk.NO_PAUSE).orElseThrow();
    }

    @Override
    public Optional<Reading> readWithin(Duration limit) throws SourceFault {
        try (Bmc.Session session = bmc.open()) {
            Optional<Repository> repository = cache.get(session, chosen.isEmpty(), limit);
            if (repository.isEmpty()) {
                return Optional.empty();
            }
            choose(repository.get(), session);
            return Optional.of(Sensor.sum(chosen, session));
        } catch (SourceFault fault) {
            readsUntilCheck = 0;
            throw fault;
        }
    }

    /** Supplies are chosen anew now and then, since other nodes may start to draw from them. */
    private void choose(Repository repository, Bmc.Session session) throws SourceFault {
        if (chosen.isEmpty() || !repository.equals(chosenFrom) || (choseSupplies && --readsUntilCheck <= 0)) {
            chosen = List.of();
            chosen = SensorChoice.of(repository, names, session);
            chosenFrom = repository;
            choseSupplies = chosen.stream().allMatch(SensorChoice::isOfSupply);
            readsUntilCheck = READS_PER_CHECK;
        }
    }
}
