package dev.berth.core.placement;

import static java.util.Objects.requireNonNull;

import dev.berth.core.model.workload.Segment;
import dev.berth.core.placement.fit.Scope;
import dev.berth.core.placement.fit.Shape;
import dev.berth.core.segments.Segments;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Node;
import dev.berth.core.state.graph.Pod;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The domains of one scope that a gang's segments choose from, one segment after another. Room only
 * shrinks meanwhile, so a domain that has failed one segment is closed to all like it.
 */
public final class DomainChoice {
  private final Scope scope;
  private final ClusterState state;
  private final Map<String, Map<Object, Scope>> byLevel = new HashMap<>();
  private final Map<List<Shape>, Set<Object>> failed = new HashMap<>();

  public DomainChoice(Scope scope, ClusterState state) {
    this.scope = scope;
    this.state = state;
  }

  /** For the pods of a segment that has yet to choose. */
  public Open openTo(List<Pod> run) {
    Segment segment = requireNonNull(run.get(0).segment());
    List<Shape> shapes = run.stream().map(pod -> Shape.of(pod, state.index())).toList();
    return new Open(
        segment.level(),
        byLevel.computeIfAbsent(segment.level(), this::split),
        failed.computeIfAbsent(shapes, unused -> new HashSet<>()));
  }

  private Map<Object, Scope> split(String level) {
    state.work().spend(2L * scope.nodes().size());
    Map<Object, Scope> domains = new HashMap<>();
    Segments.byDomain(scope.nodes(), level)
        .forEach((domain, nodes) -> domains.put(domain, Scope.of(nodes)));
    return domains;
  }

  /** The domains that may yet take one segment. It passes their nodes. */
  public static final class Open implements Predicate<Node> {
    private final String level;
    private final Map<Object, Scope> domains;
    private final Set<Object> closed;

    private Open(String level, Map<Object, Scope> domains, Set<Object> closed) {
      this.level = level;
      this.domains = domains;
      this.closed = closed;
    }

    @Override
    public boolean test(Node node) {
      return around(node) != null;
    }

    /** Null if the node's domain is closed, or has no node in the scope. */
    public @Nullable Scope around(Node node) {
      Object domain = node.labelledAt(level);
      return domain == null || closed.contains(domain) ? null : domains.get(domain);
    }

    public void closeAround(Node node) {
      closed.add(requireNonNull(node.labelledAt(level)));
    }
  }
}
