package io.powermon.operator.web.view;

import static java.util.stream.Collectors.toSet;

import io.powermon.operator.controller.node.model.NodeState;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One page of a list of nodes. */
public record NodeList(List<NodeRow> rows, Pager pager) {
    static NodeList of(List<NodeState> nodes, LiveData data, Query query, String path) {
        Pager pager = Pager.of(nodes.size(), query, path);
        return new NodeList(pager.cut(nodes).map(node -> NodeRow.of(node, data)).toList(), pager);
    }

    /** {@code q} is a part of a node's name, rack, source or problem, unless it is a whole rack's name. {@code rack} always is. {@code finding} is the id of one. */
    public static NodeList search(LiveData data, Query query) {
        String rack = query.get("rack");
        String finding = query.get("finding");
        Set<String> found = finding.isEmpty() ? Set.of() : namesIn(finding, data);
        String typed = query.get("q");
        boolean namesRack = data.nodes().stream().map(data::rackOf).anyMatch(typed::equalsIgnoreCase);
        return of(
                data.nodes().stream()
                        .filter(node -> finding.isEmpty() || found.contains(node.name()))
                        .filter(node -> rack.isEmpty() || rack.equals(data.rackOf(node)))
                        .filter(node -> namesRack
                                ? typed.equalsIgnoreCase(data.rackOf(node)) || typed.equals(node.name())
                                : matches(NodeRow.of(node, data), query))
                        .toList(),
                data,
                query,
                "nodes");
    }

    private static boolean matches(NodeRow row, Query query) {
        return Stream.of(row.name(), row.rack(), row.source(), row.problem(), row.remedy())
                .anyMatch(query::finds);
    }

    private static Set<String> namesIn(String findingId, LiveData data) {
        return data.findings().byCause().stream()
                .filter(finding -> finding.id().equals(findingId))
                .flatMap(finding -> finding.names().stream())
                .collect(toSet());
    }
}
