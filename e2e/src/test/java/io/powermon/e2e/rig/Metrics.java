package io.powermon.e2e.rig;

import java.util.stream.Stream;

/** One scrape, in the text format. */
public record Metrics(String text) {
    /** The sum of the samples whose line starts with this and holds every label. Null if there is none. */
    public Double sum(String name, String... labels) {
        return text.lines()
                .filter(line -> (line.startsWith(name + " ") || line.startsWith(name + "{"))
                        && Stream.of(labels).allMatch(line::contains))
                .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)))
                .reduce(Double::sum)
                .orElse(null);
    }
}
