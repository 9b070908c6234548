package dev.berth.sandbox;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/** Addresses for the sandbox's programs. */
public final class Loopback {
  static final String HOST = "127.0.0.1";

  // Below the range that outgoing connections draw from, so that none of them takes the port of a
  // program that is stopped for a while.
  private static final int FIRST_PORT = 20_000;
  private static final int LAST_PORT = 32_000;
  private static final int BLOCK = 100;

  // A process has a block to itself while it listens on the block's first port.
  private static final List<ServerSocket> CLAIMS = new ArrayList<>();
  private static final Deque<Integer> UNUSED = new ArrayDeque<>();

  private Loopback() {}

  /** A port that is free now, and that no running sandbox has been given. */
  public static synchronized int freePort() {
    while (true) {
      if (UNUSED.isEmpty()) {
        claimABlock();
      }
      int port = UNUSED.remove();
      if (isFree(port)) {
        return port;
      }
    }
  }

  private static void claimABlock() {
    for (int first = FIRST_PORT; first < LAST_PORT; first += BLOCK) {
      try {
        CLAIMS.add(listenOn(first));
        IntStream.range(first + 1, first + BLOCK).forEach(UNUSED::add);
        return;
      } catch (IOException taken) {
        // Another process has this block.
      }
    }
    throw new SandboxException("found no free port on " + HOST);
  }

  static URI http(int port) {
    return URI.create("http://" + HOST + ":" + port);
  }

  static URI https(int port) {
    return URI.create("https://" + HOST + ":" + port);
  }

  @SuppressWarnings("AddressSelection") // A literal address has one form only.
  private static ServerSocket listenOn(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddress.getByName(HOST));
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = listenOn(port)) {
      return socket.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
