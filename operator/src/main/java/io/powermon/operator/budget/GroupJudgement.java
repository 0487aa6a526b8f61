package io.powermon.operator.budget;

import static java.util.Objects.requireNonNullElse;

import io.powermon.api.Api;
import io.powermon.api.PowerBudgetSpec;
import io.powermon.api.PowerBudgetStatus.Group;
import io.powermon.api.PowerBudgetStatus.State;
import io.powermon.operator.fleet.Member;
import io.powermon.operator.fleet.Tally;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One group's state. Each threshold has its own latch, so passing the first does not delay the second. */
record GroupJudgement(Group group, Latch warning, Latch over) {
    /** Goes on from a status, after a restart or a failover. */
    static GroupJudgement resumed(Group group) {
        return new GroupJudgement(
                group,
                Latch.of(group.state() == State.Over || group.state() == State.Warning),
                Latch.of(group.state() == State.Over));
    }

    /** An alert about a lower threshold means nothing, and with an uncertain member it could never clear. */
    GroupJudgement withoutAlerts() {
        return new GroupJudgement(group, Latch.of(false), Latch.of(false));
    }

    static GroupJudgement of(
            String name,
            List<Member> members,
            PowerBudgetSpec spec,
            @Nullable GroupJudgement before,
            Instant now,
            long nowNanos) {
        Tally tally = Tally.of(members);
        List<Member> uncertain = new ArrayList<>(members);
        uncertain.removeIf(Member::hasSoundWholeNodeReading);
        boolean whole = uncertain.isEmpty();
        long atLeast = requireNonNullElse(tally.watts(), 0L);
        int limit = spec.limitWattsOf(name);
        double warningWatts = limit / 100.0 * spec.warningPercent();
        double margin = limit / 100.0 * spec.hysteresisPercent();

        // A partial sum can prove that a group is past a threshold, but never that it is below one.
        Duration hold = before == null ? Duration.ZERO : Duration.ofSeconds(spec.holdSeconds());
        Latch warning = (before == null ? Latch.of(false) : before.warning)
                .next(atLeast >= warningWatts, whole && atLeast < warningWatts - margin, hold, nowNanos);
        Latch over = (before == null ? Latch.of(false) : before.over)
                .next(atLeast > limit, whole && atLeast <= limit - margin, hold, nowNanos);
        State alert = over.raised() ? State.Over : warning.raised() ? State.Warning : null;

        if (before != null
                && !tally.isSettled()
                && warning.raised() == before.warning.raised()
                && over.raised() == before.over.raised()) {
            return new GroupJudgement(before.group, warning, over); // the operator has yet to hear from every member
        }
        Long peak = before == null ? null : before.group.peakWatts();
        String peakTime = before == null ? null : before.group.peakTime();
        if (atLeast > requireNonNullElse(peak, 0L)) {
            peak = atLeast;
            peakTime = Api.timestamp(now);
        }
        var group = new Group(
                name,
                requireNonNullElse(alert, whole ? State.Within : State.Unknown),
                tally.watts(),
                limit,
                whole || atLeast > limit ? limit - atLeast : null,
                peak,
                peakTime,
                members.size(),
                uncertain.size(),
                whole ? null : uncertain.get(0).name());
        return new GroupJudgement(group, warning, over);
    }
}
