package dev.berth.core.state;

import dev.berth.core.state.graph.Node;
import java.util.Collection;
import java.util.SplittableRandom;

/** Short stand-ins for sets, the same in every run. */
public final class Signatures {
  private Signatures() {}

  public static long of(Collection<Node> nodes) {
    long sum = 0;
    for (Node node : nodes) {
      sum += spread(node.name().hashCode());
    }
    return sum;
  }

  /** Scatters near values, so that different sets of them have different sums. */
  private static long spread(long value) {
    return new SplittableRandom(value).nextLong();
  }
}
