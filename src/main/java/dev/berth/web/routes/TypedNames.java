package dev.berth.web.routes;

import dev.berth.core.lookup.Found;
import dev.berth.core.lookup.Resolution;
import dev.berth.core.lookup.Subject;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.core.plan.Lookup;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.Reader;
import dev.berth.web.api.Viewer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks for a typed name in the planner, within what the caller may see. */
record TypedNames(Reader reader, Viewer viewer) implements Resolution.Source {

  Resolution resolve(@Nullable String typed, String namespace) {
    if (typed == null) {
      throw new ApiError(400, "name is missing. Give a pod or a workload, as in name=job/train");
    }
    List<Subject> readings;
    try {
      readings = Subject.readings(typed, namespace);
    } catch (IllegalArgumentException noName) {
      throw new ApiError(400, String.valueOf(noName.getMessage()));
    }
    return Resolution.of(readings, this);
  }

  @Override
  public boolean maySee(String namespace) {
    return viewer.maySee(namespace);
  }

  @Override
  public void require(String namespace) {
    viewer.require(namespace);
  }

  @Override
  public Optional<Found> find(Subject subject) {
    return reader.read(planner -> new Lookup(planner).finder().find(subject));
  }

  @Override
  public List<WorkloadKey> namesIn(String namespace) {
    return reader.read(planner -> new Lookup(planner).finder().namesIn(namespace));
  }

  @Override
  public Optional<Found> findElsewhere(Subject subject) {
    return viewer.seesAll()
        ? reader.read(planner -> new Lookup(planner).finder().findElsewhere(subject))
        : Optional.empty();
  }
}
