package io.powermon.operator.web.view;

import io.powermon.ledger.db.schema.Interval;
import java.util.List;

/** One page of the running pods, largest first. */
public record PodList(List<Row> rows, Pager pager, List<String> notes) {

    public record Row(PodRow pod, String age) {}

    public static PodList of(LiveData data, Query query, boolean seesCluster) {
        RunningPods running = RunningPods.of(data, query.get("namespace"), seesCluster);
        Pager pager = Pager.of(running.largestFirst().size(), query, "pods");
        return new PodList(
                pager.cut(running.largestFirst())
                        .map(entry -> new Row(
                                PodRow.of(
                                        entry.pod()
                                                .withWorkload(data.workloads().of(entry.pod())),
                                        seesCluster),
                                Interval.inWords(entry.ageSeconds())))
                        .toList(),
                pager,
                running.notes());
    }
}
