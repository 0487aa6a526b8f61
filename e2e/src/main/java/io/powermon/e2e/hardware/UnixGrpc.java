package io.powermon.e2e.hardware;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.epoll.EpollDomainSocketChannel;
import io.grpc.netty.shaded.io.netty.channel.epoll.EpollEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.grpc.netty.shaded.io.netty.channel.unix.DomainSocketAddress;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/** gRPC on Unix sockets. Messages go by field number, since the few that the kubelet needs hold only text and messages. */
final class UnixGrpc {
    private static final EventLoopGroup LOOP = new EpollEventLoopGroup(1, new DefaultThreadFactory("grpc", true));

    private static final MethodDescriptor.Marshaller<ByteString> BYTES = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(ByteString message) {
            return message.newInput();
        }

        @Override
        public ByteString parse(InputStream stream) {
            try {
                return ByteString.readFrom(stream);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    };

    private UnixGrpc() {}

    /** A message with one field. Messages that are joined merge. */
    static ByteString field(int number, ByteString value) {
        return UnknownFieldSet.newBuilder()
                .mergeLengthDelimitedField(number, value)
                .build()
                .toByteString();
    }

    static ByteString field(int number, String text) {
        return field(number, ByteString.copyFromUtf8(text));
    }

    static List<ByteString> values(ByteString message, int number) {
        try {
            return UnknownFieldSet.parseFrom(message).getField(number).getLengthDelimitedList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each method gives one reply. A stream then stays open. */
    static Server serve(
            Path socket,
            String service,
            Map<String, UnaryOperator<ByteString>> calls,
            Map<String, UnaryOperator<ByteString>> streams)
            throws IOException {
        var definition = ServerServiceDefinition.builder(service);
        calls.forEach((name, answer) -> definition.addMethod(
                method(MethodType.UNARY, service + "/" + name), ServerCalls.asyncUnaryCall((request, replies) -> {
                    replies.onNext(answer.apply(request));
                    replies.onCompleted();
                })));
        streams.forEach((name, answer) -> definition.addMethod(
                method(MethodType.SERVER_STREAMING, service + "/" + name),
                ServerCalls.asyncServerStreamingCall((request, replies) -> replies.onNext(answer.apply(request)))));
        Files.createDirectories(socket.getParent());
        return NettyServerBuilder.forAddress(new DomainSocketAddress(socket.toString()))
                .channelType(EpollServerDomainSocketChannel.class)
                .bossEventLoopGroup(LOOP)
                .workerEventLoopGroup(LOOP)
                .withChildOption(ChannelOption.SO_KEEPALIVE, null) // a Unix socket has none, and Netty would warn
                .addService(definition.build())
                .build()
                .start();
    }

    static ByteString call(Path socket, String fullName, ByteString request) {
        ManagedChannel channel = NettyChannelBuilder.forAddress(new DomainSocketAddress(socket.toString()))
                .channelType(EpollDomainSocketChannel.class)
                .eventLoopGroup(LOOP)
                .withOption(ChannelOption.SO_KEEPALIVE, null)
                .overrideAuthority("localhost")
                .usePlaintext()
                .build();
        try {
            return ClientCalls.blockingUnaryCall(
                    channel,
                    method(MethodType.UNARY, fullName),
                    CallOptions.DEFAULT.withDeadlineAfter(2, TimeUnit.MINUTES),
                    request);
        } finally {
            channel.shutdownNow();
        }
    }

    private static MethodDescriptor<ByteString, ByteString> method(MethodType type, String fullName) {
        return MethodDescriptor.newBuilder(BYTES, BYTES)
                .setType(type)
                .setFullMethodName(fullName)
                .build();
    }
}
