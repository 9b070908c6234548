package dev.berth.kube.specs;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.keys.Durations;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.QueueLimits;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.UserLimits;
import dev.berth.kube.resources.QueueResource;
import dev.berth.kube.resources.QueueSettings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads how a Queue treats its workloads: their order, their defaults and their limits. */
final class QueueOptionSpecs {
  private static final Map<String, QueueOptions.Order> ORDERS =
      Map.of("Fifo", QueueOptions.Order.FIFO, "Fair", QueueOptions.Order.FAIR);
  private static final Map<String, UserLimits.By> USERS =
      Map.of("Namespace", UserLimits.By.NAMESPACE, "ServiceAccount", UserLimits.By.SERVICE_ACCOUNT);

  private QueueOptionSpecs() {}

  static QueueOptions read(QueueResource.Spec spec) {
    return new QueueOptions(
        spec.order() == null
            ? null
            : Specs.choice("order", spec.order(), ORDERS, QueueOptions.Order.FIFO),
        spec.defaultPriority(),
        spec.placement() == null ? null : placements(spec.placement()),
        spec.evictable(),
        spec.limits() == null ? QueueLimits.NONE : limits(spec.limits()),
        spec.users() == null ? null : users(spec.users()),
        ReservationSpecs.limits(spec.reservations()),
        spec.movable());
  }

  private static QueueOptions.@Nullable Placements placements(QueueSettings.Placements spec) {
    List<Placement> allowed =
        Specs.distinct(spec.allowed(), List.of()).stream()
            .map(name -> Specs.choice("placement.allowed", name, Specs.PLACEMENTS, Placement.AUTO))
            .toList();
    if (spec.usual() != null) {
      return new QueueOptions.Placements(
          Specs.choice("placement.default", spec.usual(), Specs.PLACEMENTS, Placement.AUTO),
          allowed);
    }
    return allowed.isEmpty() ? null : new QueueOptions.Placements(allowed.get(0), allowed);
  }

  private static QueueLimits limits(QueueSettings.Limits spec) {
    Map<String, Long> largest = new TreeMap<>();
    Amounts.parse("limits.largestPod", spec.largestPod())
        .forEach(
            (resource, amount) -> {
              if (!(amount instanceof Amount.Quantity quantity)) {
                throw new IllegalArgumentException(
                    "limits.largestPod of %s must be a quantity, such as 8 or 32Gi"
                        .formatted(resource));
              }
              largest.put(resource, quantity.value());
            });
    String share = spec.driversShare();
    return new QueueLimits(
        spec.workloads(),
        spec.runningWorkloads(),
        share == null ? null : DriverRules.percentOf("limits.driversShare", share),
        largest,
        Durations.parse("limits.maxRuntime", spec.maxRuntime()));
  }

  private static UserLimits users(QueueSettings.Users spec) {
    Map<String, Double> weights = new TreeMap<>();
    if (spec.weights() != null) {
      spec.weights().forEach((user, weight) -> weights.put(user, requireNonNullElse(weight, 1.0)));
    }
    return new UserLimits(
        Specs.choice("users.by", spec.by(), USERS, UserLimits.By.NAMESPACE),
        DriverRules.percentOf(
            "users.minimumShare", requireNonNullElse(spec.minimumShare(), "100%")),
        spec.limitFactor(),
        weights,
        spec.workloads(),
        spec.runningWorkloads());
  }
}
