package io.powermon.operator.controller.node.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.api.PowerMonitorSpec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeSelectionTest {
    private static final List<Map<String, String>> NODES = List.of(
            Map.of("name", "a", "pool", "a"),
            Map.of("name", "b", "pool", "b"),
            Map.of("name", "blank", "pool", ""),
            Map.of("name", "bare"));

    private static NodeSelection selection(String spec) {
        return NodeSelection.of(Fixtures.parse(spec, PowerMonitorSpec.class));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {selector: {}}                                                                 | [a, b, blank, bare]
            {selector: {matchLabels: {pool: a}}}                                           | [a]
            {selector: {matchLabels: {pool: ''}}}                                          | [blank]
            {selector: {matchExpressions: [{key: pool, operator: In, values: [a, b]}]}}    | [a, b]
            {selector: {matchExpressions: [{key: pool, operator: NotIn, values: [a]}]}}    | [b, blank, bare]
            {selector: {matchExpressions: [{key: pool, operator: Exists}]}}                | [a, b, blank]
            {selector: {matchExpressions: [{key: pool, operator: DoesNotExist}]}}          | [bare]
            {nodeSelector: {name: b}, selector: {matchExpressions: [{key: pool, operator: Exists}]}} | [b]
            {nodeSelector: {pool: a}, selector: {matchLabels: {pool: b}}}                  | []
            """)
    void aNodeMustMeetEveryRequirementOfBothFields(String spec, String selected) {
        assertThat(NODES.stream()
                        .filter(selection(spec)::matches)
                        .map(labels -> labels.get("name"))
                        .toList())
                .hasToString(selected);
    }

    @Test
    void orderAndSpellingMakeNoDifference() {
        NodeSelection one = selection("""
                {nodeSelector: {rack: r1}, selector: {matchExpressions: [
                  {key: zone, operator: NotIn, values: [b, a]}, {key: gpu, operator: Exists}]}}""");
        NodeSelection other = selection("""
                {selector: {matchLabels: {rack: r1}, matchExpressions: [{key: gpu, operator: Exists},
                  {key: rack, operator: In, values: [r1]}, {key: zone, operator: NotIn, values: [a, b, a]}]}}""");

        assertThat(one.text()).isEqualTo(other.text()).isEqualTo("gpu, rack=r1, zone notin (a,b)");
    }
}
