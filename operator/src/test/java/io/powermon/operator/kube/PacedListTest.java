package io.powermon.operator.kube;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodListBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.Watcher.Action;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.informers.impl.ListerWatcher;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PacedListTest {
    private record Request(String token, CompletableFuture<KubernetesResourceList<Pod>> reply) {}

    private final List<Request> requests = new ArrayList<>();
    private final List<Runnable> paused = new ArrayList<>();
    private final List<String> received = new ArrayList<>();

    /** For each list that was announced, the number of objects that had been received by then. */
    private final List<Integer> listsBegun = new ArrayList<>();

    private boolean hasRoom = true;
    private boolean stopped;
    private Watcher<Pod> watch;
    private final PacedList<Pod> list = new PacedList<>(
            apiServer(),
            () -> hasRoom,
            () -> stopped,
            () -> listsBegun.add(received.size()),
            pod -> received.add("listed " + pod.getMetadata().getUid()),
            (pause, task) -> paused.add(task));

    @SuppressWarnings("unchecked")
    private ListerWatcher<Pod, KubernetesResourceList<Pod>> apiServer() {
        return (ListerWatcher<Pod, KubernetesResourceList<Pod>>) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ListerWatcher.class},
                (source, method, arguments) -> switch (method.getName()) {
                    case "submitList" -> {
                        var request =
                                new Request(((ListOptions) arguments[0]).getContinue(), new CompletableFuture<>());
                        requests.add(request);
                        yield request.reply();
                    }
                    case "submitWatch" -> {
                        watch = (Watcher<Pod>) arguments[1];
                        yield new CompletableFuture<>();
                    }
                    default -> null;
                });
    }

    private static Pod pod(String uid) {
        return new PodBuilder().withNewMetadata().withUid(uid).endMetadata().build();
    }

    private void answer(int request, String next, String... uids) {
        requests.get(request)
                .reply()
                .complete(new PodListBuilder()
                        .withItems(Stream.of(uids).map(PacedListTest::pod).toList())
                        .withNewMetadata()
                        .withResourceVersion("7")
                        .withContinue(next)
                        .endMetadata()
                        .build());
    }

    private void endPauses() {
        List<Runnable> due = List.copyOf(paused);
        paused.clear();
        due.forEach(Runnable::run);
    }

    /** As an informer does. The first page holds the pod "a". */
    private void listAndWatch() {
        var reply = list.submitList(new ListOptions());
        answer(0, "2", "a");
        assertThat(reply).isCompleted();
        assertThat(list.submitWatch(new ListOptions(), new Watcher<>() {
                    @Override
                    public void eventReceived(Action action, Pod pod) {
                        received.add(action + " " + pod.getMetadata().getUid());
                    }

                    @Override
                    public void onClose(WatcherException cause) {}
                }))
                .isNotDone();
    }

    @Test
    void theInformerCanWatchAfterTheFirstPageAndKeepsNoObject() {
        var reply = list.submitList(new ListOptions());
        answer(0, "2", "a", "b");

        assertThat(reply.join().getItems()).isEmpty();
        assertThat(reply.join().getMetadata().getContinue()).isNull();
        assertThat(reply.join().getMetadata().getResourceVersion()).isEqualTo("7");
        assertThat(list.isListing()).isTrue();

        answer(1, "", "c");
        assertThat(requests).extracting(Request::token).containsExactly(null, "2");
        assertThat(received).containsExactly("listed a", "listed b", "listed c");
        assertThat(list.isListing()).isFalse();
    }

    @Test
    void aListBeginsWhenItsFirstPageArrivesAndNotWhenItFailsOrWaits() {
        assertThat(list.submitList(new ListOptions())).isNotDone();
        requests.get(0).reply().completeExceptionally(new IllegalStateException("refused"));
        assertThat(list.submitList(new ListOptions())).isNotDone();
        assertThat(listsBegun).isEmpty();

        answer(1, "2", "a");
        answer(2, "", "b");
        assertThat(listsBegun).containsExactly(0);
    }

    @Test
    void aPageThatArrivesAfterTheStopBeginsNoList() {
        assertThat(list.submitList(new ListOptions())).isNotDone();
        stopped = true;
        answer(0, "", "a");

        assertThat(listsBegun).isEmpty();
    }

    @Test
    void aPageIsAskedForOnceThereIsRoom() {
        listAndWatch();
        hasRoom = false;
        answer(1, "3", "b");
        endPauses();
        assertThat(requests).hasSize(2);

        hasRoom = true;
        endPauses();
        assertThat(requests).extracting(Request::token).containsExactly(null, "2", "3");
    }

    @Test
    void aListedVersionNeverFollowsANewerOneAndAPodDeletedMeanwhileIsStillSeen() {
        listAndWatch();
        watch.eventReceived(Action.MODIFIED, pod("b"));
        watch.eventReceived(Action.DELETED, pod("c"));
        answer(1, null, "b", "c", "d");
        watch.eventReceived(Action.DELETED, pod("d"));

        assertThat(received)
                .containsExactly("listed a", "MODIFIED b", "listed c", "DELETED c", "listed d", "DELETED d");
    }

    @Test
    void aPageThatFailsStartsTheListAgainAfterAPause() {
        listAndWatch();
        requests.get(1).reply().completeExceptionally(new KubernetesClientException("the token has expired"));
        assertThat(requests).hasSize(2);
        assertThat(list.isListing()).isTrue();

        endPauses();
        answer(2, null, "a", "b");
        assertThat(requests).extracting(Request::token).containsExactly(null, "2", null);
        assertThat(received).containsExactly("listed a", "listed a", "listed b");
        assertThat(list.isListing()).isFalse();
    }

    @Test
    void tooManyChangesStartTheListAgainAndItsOldPagesAreDropped() {
        listAndWatch();
        IntStream.range(0, PacedList.MOST_CHANGES).forEach(i -> watch.eventReceived(Action.ADDED, pod("p" + i)));
        received.clear();
        answer(1, null, "p0");
        assertThat(list.isListing()).isTrue();

        endPauses();
        answer(2, null, "p1");
        assertThat(received).containsExactly("listed p1");
    }

    @Test
    void aStoppedInformerStopsWaitingForRoom() {
        hasRoom = false;
        var reply = list.submitList(new ListOptions());
        stopped = true;
        hasRoom = true;
        endPauses();

        assertThat(reply).isCompletedExceptionally();
        assertThat(requests).isEmpty();
        assertThat(paused).isEmpty();
    }
}
