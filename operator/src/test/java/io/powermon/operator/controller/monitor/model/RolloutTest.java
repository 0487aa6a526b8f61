package io.powermon.operator.controller.monitor.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.operator.controller.node.model.Fixtures;
import io.powermon.operator.controller.node.model.NodeState;
import io.powermon.operator.controller.node.model.ReadingState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RolloutTest {
    private static NodeState node(String ready, String podState) {
        Pod pod = Fixtures.pod(
                podState.equals("unstarted") ? "{}" : "{containerStatuses: [{name: agent, state: {running: {}}}]}");
        pod.getMetadata().setDeletionTimestamp(podState.equals("ending") ? Fixtures.NOW.toString() : null);
        return Fixtures.with(
                Fixtures.nodeState("n", ReadingState.STALE, "{}"),
                Fixtures.parse(
                        "{metadata: {name: n}, status: {conditions: [{type: Ready, status: '%s'}]}}".formatted(ready),
                        Node.class),
                podState.equals("none") ? null : pod);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            # well, others, their Ready, their pods, maxUnavailable
            2,   1, Unknown, ending,    2
            2,   3, False,   ending,    4
            9,   1, Unknown, unstarted, 2
            395, 6, Unknown, ending,    47
            # The new agent may be what killed it.
            2,   1, Unknown, running,   10%
            # The controller does not count a node that its pods do not tolerate.
            2,   1, Unknown, none,      10%
            2,   1, True,    ending,    10%
            2,   1, True,    unstarted, 10%
            """)
    void onlyANodeThatDiedBeforeItsTurnAddsAPlace(int well, int others, String ready, String pod, String expected) {
        List<NodeState> nodes = new ArrayList<>(Collections.nCopies(well, node("True", "running")));
        nodes.addAll(Collections.nCopies(others, node(ready, pod)));

        assertThat(Rollout.maxUnavailable(nodes).getValue()).hasToString(expected);
    }
}
