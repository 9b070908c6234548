/** Stores what must outlive the process in the API server, as objects of the kind Record. */
@NullMarked
package dev.berth.kube.records;

import org.jspecify.annotations.NullMarked;
