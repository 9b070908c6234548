/** Evaluates the CEL selectors of Dynamic Resource Allocation, in Kubernetes' environment. */
@NullMarked
package dev.berth.kube.devices;

import org.jspecify.annotations.NullMarked;
