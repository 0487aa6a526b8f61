package io.powermon.agent.source.hwmon;

import io.powermon.agent.host.linux.Host;
import io.powermon.agent.source.PowerSource;
import io.powermon.energy.Printable;
import io.powermon.energy.reading.CounterValue;
import io.powermon.energy.reading.Reading;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The whole node on an HPE Cray blade, accelerators included. The blade's controller updates the files in
 * {@code pm_counters} about ten times a second, and raises {@code freshness} each time.
 */
public final class CraySource implements PowerSource {
    private static final int ATTEMPTS = 3;

    /** Such as {@code 8123456 J 1766707200123456 us}. Older blades give no time. Twelve digits of joules fit a long in microjoules. */
    private static final Pattern VALUE = Pattern.compile("(\\d{1,12}) ([JW])(?: \\d+ us)?");

    private final Host host;
    private final Path folder;
    private long lastFreshness = -1;

    public CraySource(Host host) {
        this.host = host;
        folder = host.resolve("sys/cray/pm_counters");
    }

    @Override
    public String name() {
        return "cray";
    }

    /** Other machines do not list this source, since it could never be their remedy. */
    public boolean isPresent() {
        return host.exists(folder);
    }

    @Override
    public Reading read() throws SourceFault {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            long freshness = host.number(folder.resolve("freshness"));
            var energy = new CounterValue("energy", value("energy", "J") * 1_000_000, CounterValue.UNKNOWN_RANGE);
            double watts = (double) value("power", "W");
            if (freshness != host.number(folder.resolve("freshness"))) {
                continue; // an update came in between
            }
            if (freshness == lastFreshness) {
                throw SourceFault.failing(
                        "pm_counters has not been updated since the last read; check the blade's controller");
            }
            lastFreshness = freshness;
            return new Reading.Counters(List.of(energy), "pm_counters", null, watts);
        }
        throw new SourceFault(SourceState.Busy, "pm_counters changed during each of " + ATTEMPTS + " reads");
    }

    private long value(String file, String unit) throws SourceFault {
        String text = host.text(folder.resolve(file));
        Matcher value = VALUE.matcher(text);
        if (!value.matches() || !value.group(2).equals(unit)) {
            throw SourceFault.failing(
                    "%s holds \"%s\", not a reading".formatted(folder.resolve(file), Printable.of(text, 40)));
        }
        return Long.parseLong(value.group(1));
    }
}
