package io.powermon.operator.accounting.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BacklogTest {
    @Test
    void whatChangesWhileItIsWrittenStaysAndAnOverflowIsToldOnce() {
        var backlog = new Backlog<Integer>(2);
        backlog.offer("a", 1);
        backlog.offer("b", 1);
        Map<String, Integer> batch = backlog.oldest(5);
        backlog.offer("b", 2);
        backlog.offer("c", 1);
        backlog.done(batch);

        assertThat(backlog.oldest(5)).isEqualTo(Map.of("b", 2));
        assertThat(List.of(backlog.takeOverflow(), backlog.takeOverflow())).containsExactly(true, false);
    }
}
