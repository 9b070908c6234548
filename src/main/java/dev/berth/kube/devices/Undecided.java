package dev.berth.kube.devices;

/**
 * Berth cannot tell what kube-scheduler would make of a selector. It is an {@link Error} because
 * CEL's {@code ||} and {@code &&} swallow every exception, and carry on.
 */
final class Undecided extends Error {
  Undecided(String cause) {
    super(cause, null, false, false);
  }
}
