package dev.berth.core.queue.spec;

import java.util.List;

/**
 * A rule that some Queues break together.
 *
 * @param queues those whose specs have a part in it
 */
record TreeFault(Kind kind, String message, List<String> queues) {
  enum Kind {
    PARENT,
    CYCLE,
    SHARES
  }
}
