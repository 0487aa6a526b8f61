package io.powermon.operator.controller.daemonset.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.powermon.operator.controller.node.model.Fixtures;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodProblemTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {containerStatuses: [{name: agent, state: {waiting: {reason: ImagePullBackOff, message: not found}}}]} | ImagePullFailed | not found
            {containerStatuses: [{name: agent, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: OOMKilled, exitCode: 137}}}]} | CrashLoop | limits.memory
            {containerStatuses: [{name: agent, state: {terminated: {reason: Error, exitCode: 70}}}]} | CrashLoop | code 70
            {containerStatuses: [{name: agent, state: {waiting: {reason: CreateContainerError, message: no runc}}}]} | ContainerError | no runc
            {containerStatuses: [{name: agent, state: {running: {}}}]} | PodNotReady | see its log
            {conditions: [{reason: Unschedulable, message: Insufficient memory}]} | Unschedulable | Insufficient memory
            {phase: Failed, reason: Evicted, message: DiskPressure} | PodFailed | DiskPressure
            {phase: Pending} | PodStarting | is starting
            """)
    void namesTheCause(String status, String reason, String message) {
        PodProblem podProblem =
                PodProblem.of(Fixtures.pod(status), Optional.empty()).orElseThrow();

        assertThat(podProblem.reason()).isEqualTo(reason);
        assertThat(podProblem.message()).contains(message);
    }

    @Test
    void aPodThatRecoveredHasNoTrouble() {
        Pod pod = Fixtures.pod(
                "{containerStatuses: [{name: agent, ready: true, state: {running: {}}, lastState: {terminated: {exitCode: 70}}}]}");

        assertThat(PodProblem.of(pod, Optional.of("an old refusal"))).isEmpty();
    }
}
