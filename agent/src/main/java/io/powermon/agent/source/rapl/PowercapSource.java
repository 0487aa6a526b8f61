package io.powermon.agent.source.rapl;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.source.PowerSource;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import java.util.ArrayList;
import java.util.List;

/** RAPL through {@code /sys/class/powercap}. */
public final class PowercapSource implements PowerSource {
    private static final int READS_PER_SURVEY = 60;

    private final Host host;
    private List<PowercapZone> zones = List.of();
    private int readsUntilSurvey;

    public PowercapSource(Host host) {
        this.host = host;
    }

    @Override
    public String name() {
        return "rapl";
    }

    @Override
    public Reading read() throws SourceFault {
        try {
            // Zones come and go with their processors.
            if (--readsUntilSurvey <= 0) {
                zones = PowercapZone.survey(host);
                readsUntilSurvey = READS_PER_SURVEY;
            }
            List<CounterValue> counters = new ArrayList<>();
            for (PowercapZone zone : zones) {
                counters.add(zone.read());
            }
            return new Reading.Counters(counters);
        } catch (SourceFault fault) {
            readsUntilSurvey = 0;
            throw fault;
        }
    }
}
