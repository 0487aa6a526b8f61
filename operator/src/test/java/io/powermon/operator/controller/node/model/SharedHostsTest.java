package io.powermon.operator.controller.node.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SharedHostsTest {
    private final SharedHosts hosts = new SharedHosts();

    private Set<String> boot(String name, String id) {
        return hosts.update(
                name,
                Fixtures.parse("{apiVersion: v1, kind: Node, status: {nodeInfo: {bootID: '" + id + "'}}}", Node.class));
    }

    @Test
    void theFirstByNameCountsTheHostAndTheNextTakesOver() {
        boot("c", "host");
        boot("b", "host");
        boot("alone", "other");
        assertThat(boot("a", "host")).containsOnly("b", "c");
        assertThat(Stream.of("a", "b", "c", "alone").map(hosts::countedAt)).containsExactly(null, "a", "a", null);

        assertThat(hosts.update("a", null)).containsOnly("b", "c");
        assertThat(Stream.of("b", "c").map(hosts::countedAt)).containsExactly(null, "b");
    }

    @Test
    void nodesWithNoBootIdShareNothing() {
        boot("a", "");
        boot("b", "");

        assertThat(hosts.countedAt("b")).isNull();
    }
}
