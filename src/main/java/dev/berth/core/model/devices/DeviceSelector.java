package dev.berth.core.model.devices;

import org.jspecify.annotations.Nullable;

/**
 * A CEL expression that tests a device. Equal expressions are equal, and any thread may use one.
 */
public interface DeviceSelector {
  /** What a test came to. */
  enum Verdict {
    MATCHES,
    DIFFERS,
    /** As on a missing attribute. kube-scheduler then gives up on the node. */
    FAILS,
    /** Berth cannot evaluate it, and takes it to match. */
    UNKNOWN
  }

  /**
   * The outcome of one test.
   *
   * @param cause empty unless it fails or is unknown
   * @param steps the work that it took, of which a million take some 100 milliseconds
   */
  record Match(Verdict verdict, String cause, long steps) {}

  /** It never throws, and its work is bounded. */
  Match test(Device device);

  /** The cause, once any test has come out as unknown. */
  @Nullable String doubt();
}
