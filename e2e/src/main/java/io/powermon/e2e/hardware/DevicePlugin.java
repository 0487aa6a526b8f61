package io.powermon.e2e.hardware;

import static io.powermon.e2e.hardware.UnixGrpc.field;
import static io.powermon.e2e.hardware.UnixGrpc.values;

import com.google.protobuf.ByteString;
import io.grpc.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Offers devices to a real kubelet, which then allocates them and lists their holders itself. */
final class DevicePlugin implements AutoCloseable {
    /** A container gets its ids in this variable, parted by commas. */
    static final String VARIABLE = "NVIDIA_VISIBLE_DEVICES";

    private final Server server;

    /** {@code onAllocation} gets each id that the kubelet gives to a container. */
    DevicePlugin(Path kubeletFolder, String resource, List<String> ids, Consumer<String> onAllocation)
            throws IOException {
        Path sockets = kubeletFolder.resolve("device-plugins");
        String endpoint = resource.substring(resource.indexOf('/') + 1) + ".sock";
        ByteString devices = ByteString.copyFrom(ids.stream()
                .map(id -> field(1, field(1, id).concat(field(2, "Healthy"))))
                .toList());
        server = UnixGrpc.serve(
                sockets.resolve(endpoint),
                "v1beta1.DevicePlugin",
                Map.of(
                        "GetDevicePluginOptions", request -> ByteString.EMPTY,
                        "Allocate", request -> allocate(request, onAllocation)),
                Map.of("ListAndWatch", request -> devices));
        UnixGrpc.call(
                sockets.resolve("kubelet.sock"),
                "v1beta1.Registration/Register",
                field(1, "v1beta1").concat(field(2, endpoint)).concat(field(3, resource)));
    }

    private static ByteString allocate(ByteString request, Consumer<String> onAllocation) {
        ByteString reply = ByteString.EMPTY;
        for (ByteString container : values(request, 1)) {
            List<String> ids =
                    values(container, 1).stream().map(ByteString::toStringUtf8).toList();
            ids.forEach(onAllocation);
            ByteString variable = field(1, VARIABLE).concat(field(2, String.join(",", ids)));
            reply = reply.concat(field(1, field(1, variable)));
        }
        return reply;
    }

    @Override
    public void close() {
        server.shutdownNow();
    }
}
