package dev.berth.kube.memory;

import java.io.IOException;

/** How one topic's entries are written. */
interface LineFormat<T> {
  String topic();

  /** Raise it with any change that an earlier Berth could not read, or would misread. */
  int version();

  Line write(T entry);

  T read(String json) throws IOException;
}
