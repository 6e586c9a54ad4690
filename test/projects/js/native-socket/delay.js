exports.delay = () => 200 - 199;
