package dev.berth.core.devices;

import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.ClaimSpec.Alternative;
import dev.berth.core.model.devices.Demand.Need;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds devices for the claims of one pod on one node. It comes to kube-scheduler's choice: each
 * request in turn takes the first devices that leave the later ones a way.
 */
final class DeviceSearch {
  /** The API server stores no more for a claim. */
  static final int MOST_DEVICES = 32;

  /** kube-scheduler tries every order of the same devices too, and times out long before. */
  private static final int MOST_STEPS_BACK = 2_000;

  /** A request with no constraint looks at so many free devices beyond those that it needs. */
  private static final int SPARE_DEVICES = 32;

  /** A device for one alternative of a request. */
  record Pick(ClaimSpec.Request request, Alternative alternative, Usage.Use use) {}

  private final List<Need> needs;
  private final Function<Alternative, List<Site.Candidate>> candidates;
  private final Site site;
  private final Usage usage;
  private final Steps steps;
  private final List<List<Pick>> picks = new ArrayList<>();
  // Admin access takes nothing from other pods, but the pod's other requests cannot have the
  // device.
  private final List<Listed> watched = new ArrayList<>();
  private int stepsBack;
  private int furthest;
  private @Nullable String failure;

  /**
   * {@code firstSlice} is tried before the others, since kube-scheduler may take them in any order.
   */
  DeviceSearch(List<Need> needs, Site site, @Nullable String firstSlice, Usage usage, Steps steps) {
    this.needs = needs;
    this.site = site;
    this.usage = usage;
    this.steps = steps;
    candidates =
        firstSlice == null
            ? site::candidatesFor
            : request ->
                site.candidatesFor(request).stream()
                    .sorted(Comparator.comparing(it -> !it.device().slice.equals(firstSlice)))
                    .toList();
    needs.forEach(unused -> picks.add(new ArrayList<>()));
  }

  /** If it finds them, they are added to the usage. */
  boolean run() {
    return meet(0, 0);
  }

  /** For each need, after a run that succeeded. */
  List<List<Pick>> picks() {
    return picks;
  }

  /** After a run that did not. */
  DeviceObstacle obstacle(DeviceObstacle.Kind shortage) {
    return failure == null
        ? DeviceObstacle.of(shortage, needs.get(furthest))
        : new DeviceObstacle(
            DeviceObstacle.Kind.SELECTOR_FAILS,
            DeviceObstacle.nameOf(needs.get(furthest)),
            failure);
  }

  private boolean meet(int claim, int request) {
    if (claim == needs.size()) {
      return true;
    }
    furthest = Math.max(furthest, claim);
    List<ClaimSpec.Request> requests = needs.get(claim).spec().requests();
    if (request == requests.size()) {
      return meet(claim + 1, 0);
    }
    for (Alternative alternative : requests.get(request).alternatives()) {
      if (isOver()) {
        return false;
      }
      List<Site.Candidate> all = candidates.apply(alternative);

      boolean every = alternative.count() == ClaimSpec.ALL;
      int count = every ? all.size() : alternative.count();
      if (every) {
        steps.spend(all.size());
        all.stream()
            .map(Site.Candidate::failure)
            .filter(Objects::nonNull)
            .findFirst()
            .ifPresent(cause -> fail(claim, cause));
      }
      List<Site.Candidate> free =
          alternative.adminAccess()
              ? all
              : freeAmong(
                  all,
                  every || !needs.get(claim).spec().constraints().isEmpty()
                      ? all.size()
                      : count + SPARE_DEVICES);
      if (count > 0
          && picks.get(claim).size() + count <= MOST_DEVICES
          && (!every || site.isSound())
          && choose(claim, request, alternative, free, 0, count)) {
        return true;
      }
    }
    return false;
  }

  private List<Site.Candidate> freeAmong(List<Site.Candidate> all, int most) {
    List<Site.Candidate> free = new ArrayList<>();
    for (Iterator<Site.Candidate> each = usage.pastTheTaken(all).iterator();
        free.size() < most && each.hasNext(); ) {
      Site.Candidate candidate = each.next();
      steps.spend(1);
      if (!usage.isTaken(candidate.device())
          && (candidate.failure() != null
              || (candidate.tolerated() && usage.hasRoomFor(useOf(candidate))))) {
        free.add(candidate);
      }
    }
    return free;
  }

  private static Usage.Use useOf(Site.Candidate candidate) {
    return new Usage.Use(
        candidate.device(), candidate.device().device.shareable() ? candidate.share() : null);
  }

  private boolean choose(
      int claim,
      int request,
      Alternative alternative,
      List<Site.Candidate> free,
      int from,
      int missing) {
    if (missing == 0) {
      return meet(claim, request + 1);
    }
    List<Pick> own = picks.get(claim);
    for (int i = from; i < free.size() && !isOver(); i++) {
      Site.Candidate candidate = free.get(i);

      steps.spend(1);
      if (candidate.failure() != null) {
        fail(claim, candidate.failure());
      } else if (candidate.tolerated() && i + missing <= free.size()) {
        Pick pick =
            new Pick(
                needs.get(claim).spec().requests().get(request), alternative, useOf(candidate));
        if (isFree(pick, own) && meetsConstraints(pick, own, needs.get(claim).spec())) {
          take(pick, own);
          if (choose(claim, request, alternative, free, i + 1, missing - 1)) {
            return true;
          }
          giveBack(own);
        }
      }
    }
    return false;
  }

  private void fail(int claim, String cause) {
    furthest = claim;
    failure = cause;
  }

  private boolean isOver() {
    return failure != null || stepsBack > MOST_STEPS_BACK;
  }

  private boolean isFree(Pick pick, List<Pick> own) {
    Listed device = pick.use().device();
    return pick.alternative().adminAccess()
        ? device.device.shareable()
            || own.stream().noneMatch(other -> other.use().device().equals(device))
        : usage.hasRoomFor(pick.use()) && (device.device.shareable() || !watched.contains(device));
  }

  private boolean meetsConstraints(Pick pick, List<Pick> own, ClaimSpec spec) {
    for (ClaimSpec.Constraint rule : spec.constraints()) {
      if (binds(rule, pick)) {
        steps.spend(1 + own.size() / 4);
        Object value = valueOf(rule, pick);
        if (value == null
            || own.stream()
                .anyMatch(
                    other ->
                        binds(rule, other)
                            && value.equals(valueOf(rule, other)) == rule.distinct())) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean binds(ClaimSpec.Constraint rule, Pick pick) {
    return rule.requests().isEmpty()
        || rule.requests().contains(pick.request().name())
        || rule.requests().contains(pick.alternative().name());
  }

  private static @Nullable Object valueOf(ClaimSpec.Constraint rule, Pick pick) {
    return pick.use().device().device.attributes().get(rule.attribute());
  }

  private void take(Pick pick, List<Pick> own) {
    own.add(pick);
    if (pick.alternative().adminAccess()) {
      watched.add(pick.use().device());
    } else {
      usage.add(pick.use());
    }
  }

  private void giveBack(List<Pick> own) {
    stepsBack++;
    Pick pick = own.remove(own.size() - 1);
    if (pick.alternative().adminAccess()) {
      watched.remove(watched.size() - 1);
    } else {
      usage.remove(pick.use());
    }
  }
}
