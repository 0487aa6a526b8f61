package io.powermon.ledger.query;

import io.powermon.ledger.db.schema.Grain;
import io.powermon.ledger.db.schema.Interval;
import java.util.ArrayList;
import java.util.List;

/** Cuts a report's range into hours, days or months. No cut goes through a stored row. */
final class Steps {
    /** Over two years of hours. */
    private static final int MOST = 20_000;

    private Steps() {}

    /** Steps that have not begun, and have no energy, are left out. */
    static List<Interval> of(ReportRequest.Step step, Interval range, LedgerView ledger, ReportEnergy source)
            throws BadRequest {
        long last = Math.min(
                range.ends(),
                Math.max(
                        ledger.now().getEpochSecond() + 1,
                        ledger.buckets().startingIn(Grain.DAY, Interval.ALWAYS).stream()
                                .mapToLong(day -> day.time().ends())
                                .max()
                                .orElse(0)));
        List<Interval> steps = new ArrayList<>();
        for (long starts = range.starts();
                starts < last;
                starts = steps.get(steps.size() - 1).ends()) {
            if (steps.size() == MOST) {
                throw new BadRequest("step", "a report can have at most " + MOST + " steps; ask for a shorter range");
            }
            steps.add(new Interval(starts, Math.min(range.ends(), endOf(step, starts, ledger, source))));
        }
        return steps;
    }

    private static long endOf(ReportRequest.Step step, long starts, LedgerView ledger, ReportEnergy source) {
        return switch (step) {
            case hour -> {
                long ends = Interval.hourAt(starts, ledger.zone()).ends();
                yield ends > ledger.bounds().quartersSince()
                        ? ends
                        : source.finestAt(ends - 1).ends();
            }
            case day -> ledger.days().at(starts).ends();
            case month -> ledger.startOf(ledger.monthAt(starts).plusMonths(1));
        };
    }
}
