// Sounds, synthesised in the browser. They are off until the player turns them on.

import { byId } from "../page.js";
import { recall, remember } from "../storage.js";

const button = byId("sound");
let audio = null;

function voice(source, { volume, seconds, delay = 0 }, ...filters) {
  const start = audio.currentTime + delay;
  const fade = new GainNode(audio, { gain: 0 });
  fade.gain.setValueAtTime(volume, start);
  fade.gain.exponentialRampToValueAtTime(0.0001, start + seconds);
  [source, ...filters, fade, audio.destination].reduce((from, to) => from.connect(to));
  source.start(start);
  source.stop(start + seconds);
}

function rustle(frequency, Q, shape) {
  const buffer = audio.createBuffer(1, audio.sampleRate * shape.seconds, audio.sampleRate);
  buffer.copyToChannel(buffer.getChannelData(0).map(() => Math.random() * 2 - 1), 0);
  const filter = new BiquadFilterNode(audio, { type: "bandpass", frequency, Q });
  voice(new AudioBufferSourceNode(audio, { buffer }), shape, filter);
}

function chime(...notes) {
  notes.forEach((frequency, index) =>
    voice(new OscillatorNode(audio, { frequency }), { volume: 0.05, seconds: 0.6, delay: index * 0.11 }),
  );
}

const SOUNDS = {
  card: () => rustle(2200, 0.7, { volume: 0.16, seconds: 0.13 }),
  chip: () => [0, 0.045].forEach((delay) => rustle(4300, 9, { volume: 0.5, seconds: 0.05, delay })),
  win: () => chime(523, 659, 784),
  turn: () => chime(660),
};

const isOn = () => button.ariaPressed === "true";

export function sound(name) {
  // Browsers allow no sound before the first click or key.
  if (!isOn() || navigator.userActivation?.hasBeenActive === false) return;
  audio ??= new AudioContext();
  SOUNDS[name]();
}

function turn(on) {
  button.ariaPressed = String(on);
  button.querySelector("use").setAttribute("href", on ? "#icon-sound" : "#icon-mute");
}

turn(recall("sound") ?? false);
button.addEventListener("click", () => {
  turn(!isOn());
  remember("sound", isOn());
  sound("chip");
});
