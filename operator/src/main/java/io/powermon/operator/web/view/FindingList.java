package io.powermon.operator.web.view;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.powermon.operator.controller.findings.model.Finding;
import java.util.LinkedHashMap;
import java.util.List;

/** The first of the fleet's findings, under the titles of their topics. */
public record FindingList(List<Section> sections, int shown, int total) {
    public record Section(String title, List<Row> rows) {}

    public record Row(Finding finding) {
        public boolean ofNodes() {
            return finding.kind() == Finding.Kind.NODE;
        }

        /** Of the view that lists all that it affects. Empty if there is none. */
        public String href() {
            return switch (finding.kind()) {
                case NODE -> Query.EMPTY.with("finding", finding.id()).href("nodes");
                case BUDGET, GROUP -> "budgets";
                case MONITOR -> "";
            };
        }
    }

    public static FindingList all(LiveData data) {
        return first(Integer.MAX_VALUE, data);
    }

    static FindingList first(int most, LiveData data) {
        List<Finding> all = data.findings().byCause();
        return new FindingList(
                all.stream()
                        .limit(most)
                        .collect(groupingBy(Finding::topic, LinkedHashMap::new, mapping(Row::new, toList())))
                        .entrySet()
                        .stream()
                        .map(topic -> new Section(topic.getKey().title(), topic.getValue()))
                        .toList(),
                Math.min(most, all.size()),
                all.size());
    }
}
