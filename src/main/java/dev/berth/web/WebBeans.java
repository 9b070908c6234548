package dev.berth.web;

import dev.berth.kube.Service;
import dev.berth.kube.ServiceStart;
import dev.berth.web.api.Reader;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Guards the main port, and points the API at the service's planner. */
@Singleton
class WebBeans {
  void guard(@Observes Router main) {
    main.route().order(Integer.MIN_VALUE).handler(new LoopbackGuard());
  }

  void start(@Observes ServiceStart event, Reader reader, Service service) {
    reader.serve(new ServiceSource(service));
  }
}
