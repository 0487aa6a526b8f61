package io.powermon.operator.kube;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class PerTermTest {
    private String term = "lease/1";

    @Test
    void whatWasRememberedGoesWhenTheLeaseChangesHands() {
        Supplier<List<String>> memory = new PerTerm<>(() -> term, ArrayList::new);
        memory.get().add("alert");
        assertThat(memory.get()).containsExactly("alert");

        term = "lease/3";
        assertThat(memory.get()).isEmpty();
    }
}
