// Added to each task's page: seeds the episode, and reports its reward to the benchmark's server.
/* global core, WOB_RAW_REWARD_GLOBAL */
(() => {
  const { startEpisodeReal, endEpisode } = core;
  core.startEpisodeReal = () => {
    Math.seedrandom(new URLSearchParams(location.search).get("seed"));
    core.EPISODE_MAX_TIME = 120000; // The result must not depend on how busy the machine is.
    core.hideDisplay(); // Solvers must not see their score.
    startEpisodeReal();
  };
  core.endEpisode = (...args) => {
    const running = core.EP_TIMER !== null;
    endEpisode(...args);
    if (running) navigator.sendBeacon("/", JSON.stringify({ url: location.href, reward: WOB_RAW_REWARD_GLOBAL }));
  };
})();
