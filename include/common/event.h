/* The event: what a record means, with every driver's spelling gone. Accounting reads only this. */
#ifndef EVENT_H
#define EVENT_H

#include "common/base.h"
#include "common/wait_call.h"

enum { NAME_SIZE = 64, LABEL_SIZE = 32, MARKER_SIZE = 256, ENGINE_LIMIT = 256, OUTPUT_LIMIT = 8 };

/*
 * Names one request in all of its events: the dma-fence context and seqno, each cut to 32 bits
 * as dma_fence events cut them. Where the events carry no fence, the decoder makes up a context
 * with its top bit set. Requests of one context finish in order.
 */
#define REQUEST_KEY_NONE UINT64_MAX

static inline uint64_t request_key(uint64_t context, uint64_t seqno)
{
	return context << 32 | (seqno & UINT32_MAX);
}

static inline uint32_t request_key_context(uint64_t key)
{
	return (uint32_t)(key >> 32);
}

static inline bool request_key_is_fence(uint64_t key)
{
	return key >> 63 == 0;
}

/* Owned by the decoder. Its texts are clean, and the same engine is always the same pointer. */
struct engine_identity {
	uint32_t index;          /* dense, below ENGINE_LIMIT */
	char device[LABEL_SIZE]; /* "card0", a PCI address, or "" where the events name none */
	char name[LABEL_SIZE];   /* "render", "video1", "gfx_0.0.0", "rcs" */
	char family[LABEL_SIZE]; /* as fdinfo calls it: "render", "video", "gfx", "rcs" */
	bool is_balanced;        /* stands for any engine of its family on its device */
	bool tells_finish_late;  /* a finish that nobody waits for shows only on retirement */
};

enum event_kind {
	/* A request's life, in `request`. Only SUBMIT says whose it is. */
	EVENT_SUBMIT,
	EVENT_DEPEND,  /* it cannot run until `dependency` finishes */
	EVENT_READY,   /* nothing but the engine holds it back */
	EVENT_START,   /* it entered an engine that runs its entries in order; never for firmware */
	EVENT_PREEMPT, /* it left the engine unfinished */
	EVENT_LEAVE,   /* it left the engine finished, with earlier ones of its context (i915) */
	EVENT_FINISH,  /* its fence signalled; unknown keys and repeats are harmless */
	EVENT_RETIRE,  /* it finished at some earlier time */

	EVENT_WAIT_BEGIN, /* `wait` */
	EVENT_WAIT_END,
	EVENT_VBLANK, /* `vblank` */

	EVENT_ENABLED,     /* `enabled`: before the first event of its sort, or in place of any */
	EVENT_THREAD_NAME, /* `thread_name` */
	EVENT_FORK,        /* `parent` */
	EVENT_EXIT,
	EVENT_LOSS,   /* `lost`, as RECORD_LOST */
	EVENT_MARKER, /* `marker`, which `tid` wrote to trace_marker; only from other tools' traces
		       */

	/* These, and waits seen through BPF, travel as our own tracepoints: see own_events.h. */
	EVENT_SESSION,     /* `session`: measuring began at this time */
	EVENT_TICK,        /* measuring has reached this time */
	EVENT_GAP,         /* `gap_until_ns`: events may be missing from this time to that one */
	EVENT_ALL_CPUS,    /* from this time on, every CPU was being recorded */
	EVENT_NOTE,        /* `note` */
	EVENT_CLIENT_NAME, /* `client_name` of `pid` */
	EVENT_FOCUS,       /* `pid` has the focused window; 0 for nobody */
	EVENT_FRAME,       /* a `frame` of `pid` ended; `tid` presented it, where that is known */
	EVENT_PRESENT,     /* `present` by `tid`; live only, and made into frames before ordering */
	EVENT_GPU,         /* `gpu` */
	EVENT_OUTPUT,      /* `output` */
	EVENT_GAUGE,       /* `gauge` */
	EVENT_USAGE,       /* `usage` of `pid` */
	EVENT_MEMORY,      /* `pid` holds `memory_bytes` on all GPUs together */
	EVENT_OA,          /* `oa` */
	EVENT_OA_CONTEXT,  /* `oa_context` */
	EVENT_SETUP,       /* `setup` of `pid`, or of the machine for 0 */
	EVENT_ONGOING_WAIT, /* `ongoing_wait` of `tid`: it began before the recording did */
	EVENT_FREEZE,       /* the `frame` of `pid` has lasted this long, and has not ended */
	/* The critical path of the frame or freeze that follows, with its `pid` and its time. */
	EVENT_PATH_STEP,    /* `path_step` */
	EVENT_PATH_SLICE,   /* `path_slice` */
	EVENT_PATH_SAMPLES, /* `path_samples` */
};

/* Outermost first: a wait may enclose one of a later layer. */
enum wait_layer {
	WAIT_LAYER_CALL,   /* a syncobj or user-fence ioctl; it has no key */
	WAIT_LAYER_FENCE,  /* dma_fence_wait_start and _end */
	WAIT_LAYER_DRIVER, /* the driver's own pair */
	WAIT_LAYER_COUNT,
};

/* DRM_SYNCOBJ_WAIT_FLAGS_*. A user-fence wait has none. */
enum wait_flag {
	WAIT_FLAG_ALL = 1 << 0,
	WAIT_FLAG_FOR_SUBMIT = 1 << 1,
	WAIT_FLAG_AVAILABLE = 1 << 2, /* until there is a fence, and not until it signals */
	WAIT_FLAG_DEADLINE = 1 << 3,
};

enum enabled_flag {
	ENABLED_REQUESTS = 1 << 0,
	ENABLED_DRIVER_WAITS = 1 << 1, /* set only once both ends of the pair are */
	ENABLED_FENCE_WAITS = 1 << 2,
	ENABLED_CALL_WAITS = 1 << 3,
};

enum client_flag {
	CLIENT_KERNEL_THREAD = 1 << 0,
	CLIENT_CHOSEN = 1 << 1, /* the command of `run`, or one of its descendants */
};

/* Stored in recordings: only ever add to the end. Shares are in millionths. */
enum gauge_kind {
	GAUGE_ASLEEP, /* 1 or 0 */
	GAUGE_BUSY,   /* share; of the whole GPU where `engine` is "" */
	GAUGE_WAIT,   /* share */
	GAUGE_SEMAPHORE,
	GAUGE_FREQUENCY, /* MHz */
	GAUGE_REQUESTED_FREQUENCY,
	GAUGE_RC6,        /* share */
	GAUGE_INTERRUPTS, /* a second */
	GAUGE_POWER,      /* microwatts */
	GAUGE_PACKAGE_POWER,
	GAUGE_TEMPERATURE, /* millidegrees Celsius */
	GAUGE_VRAM_USED,   /* bytes */
	GAUGE_VRAM_TOTAL,
	GAUGE_CPU_LOAD,     /* share */
	GAUGE_BUSIEST_CORE, /* share */
	GAUGE_CPU_FREQUENCY,
	GAUGE_CPU_TEMPERATURE,
	GAUGE_RAM_USED,
	GAUGE_RAM_TOTAL,
	GAUGE_BATTERY_POWER,
	GAUGE_KIND_COUNT,
};

/* What marks the ends of a frame. Stored in recordings: only ever add to the end. */
enum frame_source {
	FRAME_SOURCE_X_PRESENT,    /* the X server's CompleteNotify */
	FRAME_SOURCE_X_DAMAGE,     /* the X server's DamageNotify */
	FRAME_SOURCE_X_CALL,       /* the game's PresentPixmap request, seen in the kernel */
	FRAME_SOURCE_WAYLAND_CALL, /* its attach and commit, seen in the kernel */
	FRAME_SOURCE_MANGOHUD,     /* a row of its log */
	FRAME_SOURCE_COUNT,
};

static inline bool frame_source_is_call(uint32_t source)
{
	return source == FRAME_SOURCE_X_CALL || source == FRAME_SOURCE_WAYLAND_CALL;
}

enum present_protocol { PRESENT_PROTOCOL_X11, PRESENT_PROTOCOL_WAYLAND };

enum { SHARE_WHOLE = 1000000 };

/* Strings are NUL-terminated, hostile, and valid only during the call that hands them over. */
struct event {
	int64_t time_ns;
	enum event_kind kind;
	int32_t pid, tid; /* ID_UNKNOWN where the source has none */
	union {
		struct {
			uint64_t key, dependency;
			const struct engine_identity *engine; /* NULL where the event has none */
			/*
			 * SUBMIT: one bit for each tracepoint that can describe a submission.
			 * Another tracepoint with a known key is the same request; the same one
			 * again is a new one.
			 */
			uint8_t source;
		} request;
		struct {
			uint64_t key;
			enum wait_layer layer;
			uint32_t call;    /* enum wait_call, on a begin of WAIT_LAYER_CALL */
			uint32_t flags;   /* enum wait_flag, likewise; 0 where they are not known */
			int32_t result;   /* end of a call: what the ioctl returned */
			bool is_any_call; /* end of some system call, a wait's only if one is open
					   */
		} wait;
		struct {
			uint32_t crtc, sequence;
		} vblank;
		uint32_t enabled; /* enum enabled_flag */
		struct {
			const char *name;
			bool is_exec;
		} thread_name;
		struct {
			int32_t pid, tid;
		} parent;
		int64_t lost;
		const char *marker;
		struct {
			uint32_t is_demo;
			uint32_t has_chosen; /* only a CLIENT_CHOSEN can be the game */
			const char *version, *kernel;
		} session;
		int64_t gap_until_ns;
		struct {
			uint32_t is_warning; /* warnings show on the panel, by their `brief` */
			/* A note replaces the last of its topic, and an empty `text` removes it. */
			const char *topic, *brief, *text;
		} note;
		struct {
			uint32_t flags; /* enum client_flag */
			const char *name;
		} client_name;
		struct {
			int64_t duration_ns;
			/* The step of the clock that stamped its ends; 0 where they are exact. */
			int64_t rounding_ns;
			uint32_t source; /* enum frame_source */
		} frame;
		int64_t frame_ns; /* the same as frame.duration_ns */
		struct {
			uint32_t protocol; /* enum present_protocol */
			uint32_t surface;  /* an X window, or the id of a wl_surface */
		} present;
		struct {
			int32_t card;       /* N of cardN, so that "card0" is known as `device` */
			uint32_t is_chosen; /* by --gpu */
			const char *device, *driver, *name; /* `device` as fdinfo's drm-pdev */
		} gpu;
		struct {
			uint32_t index, count;               /* it is one of `count` outputs */
			uint32_t width, height, refresh_mhz; /* its mode; millihertz, or 0 */
			uint32_t has_focus;                  /* the focused window is on it */
			const char *name;
		} output;
		struct {
			uint32_t kind; /* enum gauge_kind */
			int64_t value;
			const char *device, *engine; /* `device` is "" for the whole machine */
		} gauge;
		struct {
			/* `busy_ns` within the last `period_ns`, on `capacity` like engines. */
			int64_t busy_ns, period_ns;
			uint32_t capacity;
			const char *device, *engine;
		} usage;
		int64_t memory_bytes;
		struct {
			/* What OA reports add since the last such event; -1 where the set lacks it.
			 */
			int64_t reports, gaps, duration_ns, clocks, busy_ns, eu_active_ns,
				eu_stalled_ns;
		} oa;
		struct {
			uint32_t id;
			int64_t busy_ns;
		} oa_context;
		struct {
			/* Replaces the last with this pid and topic. See docs/json.md for topics.
			 */
			const char *topic, *text;
		} setup;
		struct {
			int64_t since_ns;
			uint64_t key;
			uint32_t layer; /* enum wait_layer */
		} ongoing_wait;
		struct {
			uint32_t index;   /* 0 begins a path */
			int32_t parent;   /* the step that waited for it, or PATH_NO_PARENT */
			int32_t pid, tid; /* 0 where it is not named */
			const char *process, *thread;
		} path_step;
		struct {
			int64_t start_ns, duration_ns;
			uint32_t step, state; /* enum path_state */
		} path_slice;
		struct {
			uint32_t step, count, is_reclaim;
			uint32_t io_state; /* PATH_IO_WAIT or PATH_WRITE_WAIT during I/O; else 0 */
			const char *library; /* without its folder; "" where unknown */
		} path_samples;
	};
};

/* A request's, a wait's or a vblank: nearly all events are, and none of them holds a string. */
static inline bool event_is_traced(const struct event *event)
{
	return event->kind <= EVENT_VBLANK;
}

struct event_sink {
	void (*put)(void *context, const struct event *event);
	void *context;
};

#endif
