package io.powermon.operator.controller.budget.model;

import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.HOURS;
import static java.util.Comparator.comparingLong;

import io.powermon.api.Api;
import io.powermon.api.PowerBudgetStatus;
import io.powermon.api.PowerBudgetStatus.RecentPeaks;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a group's highest power of the last day and week. It keeps each hour's highest reading until a later one reaches
 * it. The clock says which of them are shown, but only their number ends an old one, so a wrong clock erases none.
 */
final class PeakHistory {
    /** Version 0.1.0 wrote {@code v1}, then {@code SECONDS:WATTS} for each peak, with seconds since 1970. */
    private static final Pattern PEAK_AS_TEXT = Pattern.compile(" ([0-9]{1,11}):([0-9]{1,18})");

    /** A day needs 25 and a week 8 more. The rest is room for the time that a clock is wrong. */
    private static final int MOST_HOURS = 32;

    private static final int MOST_DAYS = 10;

    /** A larger step of the wall clock is taken for a change of its setting. */
    private static final Duration LEAP = Duration.ofMinutes(1);

    /** In the order in which they were seen. */
    private final List<Peak> peaks;

    /** Null if they come from a status. */
    private final @Nullable Moment updated;

    /** How far the clock has been set since they came from a status. */
    private final Duration setBy;

    private final @Nullable RecentPeaks status;

    private record Peak(Instant time, long watts) {
        PowerBudgetStatus.Peak inStatus() {
            return new PowerBudgetStatus.Peak(Api.timestamp(time), watts);
        }

        boolean reaches(Peak other, ChronoUnit period) {
            return watts >= other.watts && time.truncatedTo(period).equals(other.time.truncatedTo(period));
        }
    }

    private PeakHistory(List<Peak> peaks, @Nullable Moment updated, Duration setBy) {
        this.setBy = setBy;
        this.peaks = peaks;
        this.updated = updated;
        status = peaks.isEmpty() ? null : statusAt(lastTime());
    }

    /** With none retained, it starts from the all-time peak, which may be recent. */
    static PeakHistory resumed(
            List<PowerBudgetStatus.Peak> retained, @Nullable Long peakWatts, @Nullable String peakTime) {
        return new PeakHistory(
                (retained.isEmpty() ? ifKnown(peakTime, peakWatts) : retained.stream())
                        .flatMap(peak -> Api.instant(peak.time()).map(time -> new Peak(time, peak.watts())).stream())
                        .toList(),
                null,
                Duration.ZERO);
    }

    private static Stream<PowerBudgetStatus.Peak> ifKnown(@Nullable String time, @Nullable Long watts) {
        return time == null || watts == null ? Stream.empty() : Stream.of(new PowerBudgetStatus.Peak(time, watts));
    }

    static List<PowerBudgetStatus.Peak> retainedIn(RecentPeaks recent) {
        return recent.history() == null ? recent.retained() : fromText(recent.history());
    }

    static List<PowerBudgetStatus.Peak> retainedIn(PowerBudgetStatus.UnlistedGroup group) {
        return group.peakHistory() == null ? group.retainedPeaks() : fromText(group.peakHistory());
    }

    private static List<PowerBudgetStatus.Peak> fromText(String text) {
        return PEAK_AS_TEXT
                .matcher(text)
                .results()
                .map(peak -> new Peak(
                                Instant.ofEpochSecond(Long.parseLong(peak.group(1))), Long.parseLong(peak.group(2)))
                        .inStatus())
                .toList();
    }

    /** With null watts, it only lets old peaks expire. */
    PeakHistory with(@Nullable Long watts, Moment now) {
        Instant time = now.time();
        Duration step = clockStep(now);
        boolean leapt = step.abs().compareTo(LEAP) > 0;
        // Peaks expire only on the hour, so most passes change nothing.
        if (!leapt
                && updated != null
                && updated.time().truncatedTo(HOURS).equals(time.truncatedTo(HOURS))
                && (watts == null || isReached(peaks, new Peak(time, watts)))) {
            return this;
        }
        List<Peak> next = new ArrayList<>(peaks);
        // A clock that was ahead dated these, if that step is now undone, or if the clock has run up to them unaided.
        boolean undone =
                leapt && step.isNegative() && !setBy.plus(step).plus(LEAP).isNegative();
        next.removeIf(
                peak -> peak.time.isAfter(time.plus(LEAP)) && (undone || peak.time.isBefore(time.plus(2, HOURS))));
        if (leapt) {
            // Either setting may be the right one, so the two peaks get a date by each.
            Stream.of(ofWeek(lastTime()), ofDay(lastTime()))
                    .flatMap(Optional::stream)
                    .forEach(peak -> add(next, new Peak(peak.time.plus(step), peak.watts)));
        }
        if (watts != null) {
            add(next, new Peak(time, watts));
        }
        return new PeakHistory(thinned(next), now, leapt ? setBy.plus(step) : setBy);
    }

    /** How far the clock was set since the last update. After a restart, only a step back can be told from an absence. */
    private Duration clockStep(Moment now) {
        Duration passed = Duration.between(lastTime(), now.time());
        if (updated == null) {
            return passed.isNegative() ? passed : Duration.ZERO;
        }
        return passed.minusNanos(now.nanos() - updated.nanos());
    }

    private Instant lastTime() {
        if (updated != null) {
            return updated.time();
        }
        return peaks.isEmpty() ? Instant.EPOCH : peaks.get(peaks.size() - 1).time;
    }

    private static boolean isReached(List<Peak> peaks, Peak peak) {
        return peaks.stream().anyMatch(kept -> kept.reaches(peak, HOURS));
    }

    private static void add(List<Peak> peaks, Peak peak) {
        if (!peak.time.isBefore(Instant.EPOCH) && !isReached(peaks, peak)) {
            peaks.removeIf(kept -> kept.watts <= peak.watts && !kept.time.isAfter(peak.time));
            peaks.add(peak);
        }
    }

    /** Keeps the newest by the hour, and a few before them by the day. */
    private static List<Peak> thinned(List<Peak> peaks) {
        int firstHourly = Math.max(0, peaks.size() - MOST_HOURS);
        List<Peak> kept = new ArrayList<>();
        for (Peak peak : peaks.subList(0, firstHourly)) {
            if (kept.stream().noneMatch(other -> other.reaches(peak, DAYS))) {
                kept.add(peak);
            }
        }
        kept.subList(0, Math.max(0, kept.size() - MOST_DAYS)).clear();
        kept.addAll(peaks.subList(firstHourly, peaks.size()));
        return kept;
    }

    private Optional<Peak> ofDay(Instant now) {
        return highest(now.truncatedTo(HOURS).minus(24, HOURS), now);
    }

    private Optional<Peak> ofWeek(Instant now) {
        return highest(now.truncatedTo(DAYS).minus(7, DAYS), now);
    }

    private Optional<Peak> highest(Instant from, Instant now) {
        return peaks.stream()
                .filter(peak -> !peak.time.isBefore(from) && !peak.time.isAfter(now.plus(LEAP)))
                .max(comparingLong(Peak::watts));
    }

    private RecentPeaks statusAt(Instant now) {
        Optional<Peak> day = ofDay(now);
        Optional<Peak> week = ofWeek(now);
        return new RecentPeaks(
                day.map(Peak::watts).orElse(null),
                day.map(peak -> Api.timestamp(peak.time)).orElse(null),
                week.map(Peak::watts).orElse(null),
                week.map(peak -> Api.timestamp(peak.time)).orElse(null),
                peaks.stream().map(Peak::inStatus).toList(),
                null);
    }

    /** When the week's peak was, if it has these watts. */
    Optional<String> timeOf(long watts) {
        return Optional.ofNullable(status)
                .filter(recent -> Objects.equals(recent.weekWatts(), watts))
                .map(RecentPeaks::weekTime);
    }

    /** Null if there has been no peak. */
    @Nullable
    RecentPeaks status() {
        return status;
    }

    /** If there is no room for all that are retained, the week's and the day's peak come first. */
    static List<PowerBudgetStatus.Peak> atMost(long count, RecentPeaks recent) {
        List<PowerBudgetStatus.Peak> all = retainedIn(recent);
        return all.size() <= count
                ? all
                : Stream.concat(
                                ifKnown(recent.weekTime(), recent.weekWatts()),
                                ifKnown(recent.dayTime(), recent.dayWatts()))
                        .distinct()
                        .limit(count)
                        .toList();
    }
}
