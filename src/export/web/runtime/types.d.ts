// The data in a page, as src/export/web writes it.

type Vector = number[];
/** Sixteen numbers, column by column. */
type Matrix = number[];
/** The members of a WGSL struct, by name. */
type Fields = Record<string, number | boolean | number[]>;
type Bindable = GPUBuffer | GPUTexture | GPUTextureView | GPUSampler;

/** Records of `stride` bytes, as packed.rs describes. */
interface Packed { stride: number; is_jpeg: boolean; base64: string }
interface PackedMesh { vertices: Packed; indices: Packed }
/** Each mip holds all of its layers. */
interface PackedTexture { size: number[]; format: GPUTextureFormat; dimension: GPUTextureDimension; mips: Packed[] }

interface Struct { size_bytes: number; fields: { name: string; type: string; offset_bytes: number }[] }

/** A WGSL module, with what each entry point binds: the numbers in group 0, by the names of variables. */
interface Shader { wgsl: string; entry_points: Record<string, Record<string, number>>; structs: Record<string, Struct> }

// The plan, as in src/plan.

type Picture = "depth" | "color" | "normals" | "reflection" | "sky" | "shadow" | "drawn";
type Pictures = Partial<Record<Picture, Bindable>>;

type Binding = { group: number; binding: number; name: string } & (
  | ({ kind: "uniform" } & Struct)
  | { kind: "scene_texture"; picture: Picture; sample_type: GPUTextureSampleType; view_dimension: GPUTextureViewDimension }
  | { kind: "texture"; sample_type: GPUTextureSampleType }
  | { kind: "grid"; size: number[]; keeps_last_step: boolean }
  | { kind: "sampler"; address_mode: GPUAddressMode; mag_filter: GPUFilterMode; compare: GPUCompareFunction | null }
);

type Runs = "on_change" | "each_step" | "each_frame";
type Pass = { name: string; runs: Runs; entry_points: { vertex: string; fragment: string }; reads: string[] } & (
  | { kind: "grid"; grid: string }
  | { kind: "surface" | "screen" }
);

interface Plan {
  geometry: "plane" | "flat" | "mesh";
  scene_inputs: Picture[];
  bindings: Binding[];
  render_state: {
    cull_mode: GPUCullMode;
    src_factor: GPUBlendFactor;
    dst_factor: GPUBlendFactor;
    depth_write: boolean;
    depth_prepass: boolean;
    discards: boolean;
  };
  passes: Pass[];
  step_s: number;
  warm_up_s: number;
}

/** The graph's uniform, from its parameters (with colours in linear light) and a time. */
type FrameUniform = (uniforms: number[][], seconds: number) => Float32Array<ArrayBuffer>;

interface Parameter { name: string; value: number[]; control: string; min: number | null; max: number | null; uniform: number }

// The scene.

interface Camera { target: Vector; yaw_deg: number; pitch_deg: number; distance_m: number; fov_deg: number; orthographic?: boolean }

/** Depth is 1 at the near plane and 0 at the far one, except for the light's. */
interface View { view_from_world: Matrix; clip_from_view: Matrix; near_m: number; far_m: number; orthographic: boolean; mirror_m?: number }

interface Range32 { start: number; end: number }
interface Batch { mesh: PackedMesh; parts: { solid: Range32; cards: Range32 }[] }
/** A user's model. Each coat is a range of its indices, with one of its pictures. */
interface Asset {
  mesh: PackedMesh;
  pictures: PackedTexture[];
  coats: { indices: Range32; picture: number; wrap: GPUAddressMode[]; smooth: boolean }[];
}

interface Scene {
  /** A flat graph that reads none of it has no sky and no textures. */
  is_drawn: boolean;
  /** The world x and z from which all positions here are given. */
  origin: number[];
  camera: Camera;
  /** In place of the camera's, for a flat graph. */
  fixed_view: View | null;
  /** How far from the origin the water reaches. */
  reach_m: number;
  /** From one corner of the user's level to the other; 0 without one. */
  level_span_m: number;
  exposure: number;
  /** What never changes of the structs `Host`, `View` and `Bake`. */
  constants: Record<"host" | "view" | "bake", Fields>;
  /** By the names that the shaders give them. */
  textures: Record<string, PackedTexture>;
  water: PackedMesh;
  /** The lowest and the highest that it lies at rest. */
  water_span_m: [number, number];
  water_follows_camera: boolean;
  scenery: Batch;
  /** A square lattice whose lines lie `half_side_m * u * |u|` from its centre, for even steps of u from -1 to 1. */
  ground: { centre: Vector; half_side_m: number; heights_m: Packed };
  /** Each is an `Object`, with one of `assets` or a part of `floater_models`. The first is the scenery. */
  objects: { fields: Fields; asset?: number | null; part?: number | null; lid?: number | null }[];
  assets: Asset[];
  floater_models: Batch;
  /** Each is a `Rider`. */
  riders: Fields[];
  tracks: { object: number; turn: Matrix; leg_s: number; points: Packed }[];
  wet_marks: { heights: number; snapshot_s: number; snapshots: number };
}

interface Data {
  description: string;
  manifest: Plan & { title: string };
  parameters: Parameter[];
  images: Record<string, PackedTexture>;
  shaders: Record<"water" | "sky" | "gbuffer" | "shade" | "post", Shader>;
  scene: Scene;
}
