package io.powermon.e2e.hardware;

import static io.powermon.e2e.hardware.UnixGrpc.field;

import com.google.protobuf.ByteString;
import io.grpc.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The kubelet's PodResources socket, for an agent that runs with no kubelet. */
public final class PodResourcesServer implements AutoCloseable {
    private final Path socket;
    private final Map<String, ByteString> pods = new ConcurrentHashMap<>();
    private final AtomicInteger calls = new AtomicInteger();
    private final Server server;

    public PodResourcesServer(Path hostRoot) throws IOException {
        socket = hostRoot.resolve("var/lib/kubelet/pod-resources/kubelet.sock");
        server = UnixGrpc.serve(socket, "v1.PodResourcesLister", Map.of("List", request -> list()), Map.of());
    }

    /** Lists a pod with one container, which holds these devices. */
    public void add(String namespace, String name, List<String> ids) {
        ByteString container = field(1, "main");
        for (String id : ids) {
            container = container.concat(field(2, field(1, GpuNode.WHOLE).concat(field(2, id))));
        }
        put(namespace, name, container);
    }

    /** Lists a pod with one container, whose claim {@code NAME-gpus} has these devices of NVIDIA's DRA driver. */
    public void addClaim(String namespace, String name, List<String> devices) {
        ByteString claim = field(2, name + "-gpus").concat(field(3, namespace));
        for (String device : devices) {
            claim = claim.concat(field(4, field(2, "gpu.nvidia.com").concat(field(4, device))));
        }
        put(namespace, name, field(1, "main").concat(field(5, claim)));
    }

    private void put(String namespace, String name, ByteString container) {
        pods.put(
                namespace + "/" + name,
                field(1, field(1, name).concat(field(2, namespace)).concat(field(3, container))));
    }

    public void remove(String namespace, String name) {
        pods.remove(namespace + "/" + name);
    }

    public int calls() {
        return calls.get();
    }

    private ByteString list() {
        calls.incrementAndGet();
        return ByteString.copyFrom(List.copyOf(pods.values()));
    }

    @Override
    public void close() throws IOException {
        server.shutdownNow();
        Files.deleteIfExists(socket);
    }
}
